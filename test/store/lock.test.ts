import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatInstanceId, parseInstanceId } from '../../src/process/facts.ts';
import { ownInstanceId, readProcess } from '../../src/process/identity.ts';
import { homeAt } from '../../src/store/home.ts';
import { lockHolder, lockOrRefuse, pidHere, tryLock, withLock } from '../../src/store/lock.ts';
import { startProcess, tempFolder } from '../support/sandbox.ts';

test('has one holder at a time', async () => {
  const path = join(tempFolder(), 'deep/lock');
  const lock = tryLock(path);
  expect(lockHolder(path).pid).toBe(process.pid);
  expect(tryLock(path)).toBeUndefined();
  await expect(withLock(path, 30, () => 1)).rejects.toThrow(`held by process ${process.pid}`);
  lock.release();
  expect(await withLock(path, 30, () => 1)).toBe(1);
  expect(lockHolder(path)).toBeUndefined();
});

test('a command that runs once is refused by name of the holder, or of the home that cannot be written', () => {
  const take = (home) => lockOrRefuse(home, home.supervisorLock, (pid) => `${pid} has it`);
  const home = homeAt(tempFolder());
  take(home);
  expect(() => take(home)).toThrow(`${process.pid} has it`);
  const file = join(tempFolder(), 'file');
  writeFileSync(file, '');
  expect(() => take(homeAt(file))).toThrow(`${file}, and cannot write there (ENOTDIR)`);
});

test('the PID of a holder in another namespace is not told, since it is some other process here', () => {
  const home = homeAt(tempFolder());
  const elsewhere = formatInstanceId({ ...parseInstanceId(ownInstanceId()), pidNamespace: '1' });
  mkdirSync(home.supervisorLock, { recursive: true });
  writeFileSync(join(home.supervisorLock, elsewhere), '');
  expect(lockHolder(home.supervisorLock)).toBeDefined();
  expect(pidHere(lockHolder(home.supervisorLock))).toBeUndefined();
  expect(() => lockOrRefuse(home, home.supervisorLock, (pid) => `${pid} has it`)).toThrow('? has it');
});

test('is taken over once its holder has died', async () => {
  const path = join(tempFolder(), 'lock');
  const holder = startProcess('sleep', ['60']);
  mkdirSync(path);
  writeFileSync(join(path, readProcess(holder.pid).instanceId), '');
  expect(tryLock(path)).toBeUndefined();
  holder.kill('SIGKILL');
  await holder.exited;
  expect(tryLock(path)).toBeDefined();
});
