// The keeper beside a job, and the look at a marker, with `spawn` stood in for.
import { spawn, spawnSync } from 'node:child_process';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startKeeper } from '../../../src/admission/job/keeper.ts';
import { hasMarker } from '../../../src/admission/job/marker.ts';
import { tryReadText } from '../../../src/store/files.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { standInChild } from '../../support/stand-in-child.ts';

vi.mock('node:child_process', () => ({ spawn: vi.fn(), spawnSync: vi.fn() }));
vi.mock('../../../src/store/files.ts', () => ({ tryReadText: vi.fn() }));

const shells = () => spawn.mock.results.map(({ value }) => value);

beforeEach(() => spawn.mockImplementation(() => standInChild(10)) && undefined);
afterEach(() => vi.resetAllMocks());

function pretendToBeOn(value) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value, configurable: true });
  onTestFinished(() => Object.defineProperty(process, 'platform', real));
}

test('the keeper holds nothing of ours but a pipe, and hears each new will once', async () => {
  const keeper = startKeeper();
  const [shell] = shells();
  expect(spawn).toHaveBeenCalledWith(
    '/bin/sh',
    [
      '-c',
      expect.stringContaining('run --reap'),
      'mac-pressure-keeper',
      process.execPath,
      installedPath('dist/main.js'),
    ],
    { detached: true, cwd: '/', env: {}, stdio: ['pipe', 'ignore', 'ignore'] },
  );
  for (const paused of [[], [], [1]]) keeper.entrust({ paused });
  expect(shell.stdin.write.mock.calls).toEqual([['{"paused":[]}\n'], ['{"paused":[1]}\n']]);
  shell.stdin.emit('error', new Error('EPIPE'));
  const gone = keeper.dismiss();
  expect(shell.kill.mock.calls).toEqual([['SIGKILL']]);
  shell.emit('exit');
  await gone;
});

test('a keeper that could not be started is no obstacle, and gets no signal', async () => {
  const shell = Object.assign(standInChild(), { stdin: undefined });
  spawn.mockReturnValue(shell);
  const keeper = startKeeper();
  keeper.entrust({});
  shell.emit('error', new Error('EAGAIN'));
  await keeper.dismiss();
  expect(shell.kill).not.toHaveBeenCalled();
});

test('Linux shows a marker in /proc, while the process is there', () => {
  pretendToBeOn('linux');
  tryReadText.mockImplementation((path) => ({ '/proc/7/environ': 'A=b\0MAC_PRESSURE_RUN=a:m\0' })[path]);
  expect([hasMarker(7, 'm'), hasMarker(7, 'b'), hasMarker(8, 'm')]).toEqual([true, false, false]);
});

test('a Mac shows it through ps, which is not waited for without end', () => {
  pretendToBeOn('darwin');
  spawnSync.mockReturnValue({ stdout: 'make all A=b MAC_PRESSURE_RUN=m TERM=x\n' });
  expect(hasMarker(7, 'm')).toBe(true);
  expect(spawnSync.mock.calls).toEqual([
    ['/bin/ps', ['-Eww', '-o', 'command=', '-p', '7'], { encoding: 'utf8', timeout: 5000 }],
  ]);
});
