import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findHiddenNohup } from '../../../src/admission/job/background.ts';
import { processTable } from '../../../src/process/table.ts';
import { startProcess, tempFolder } from '../../support/sandbox.ts';
import { until } from '../../support/until.ts';

test.runIf(process.platform === 'linux').for([
  ['sh', 'nohup NODE a & NODE b; true', ['a']],
  ['sh', 'NODE a & NODE b; true', []],
  ['sh', 'nohup true; NODE a | NODE b; true', []],
  ['sh', '(nohup NODE a &); NODE b; true', ['a']],
  ['sh', 'nohup NODE a & exec NODE b', ['a']],
  ['sh', 'NODE a & exec NODE b', []],
  ['sh FILE', 'NODE a & nohup NODE b >/dev/null 2>&1 &\necho $! >/dev/null\nwait', ['a', 'b']],
  ['bash FILE', 'NODE a & nohup NODE b &\nwait', ['b']],
  ['sh FILE', 'NODE a | NODE b\nnohup NODE c &\nwait', []],
  ['sh', 'nohup NODE a & nohup NODE b & echo started; wait', ['a', 'b']],
  ['sh', 'NODE a | NODE b; : "nohup c & wait"', []],
  ['bash', 'nice nohup NODE a & NODE b', ['a']],
  ['bash', 'NODE a & nohup NODE b & wait', ['b']],
])('given to %s, in %j, these may be in the background under nohup: %s', async ([start, line, expected]) => {
  const script = line.replaceAll(
    'NODE',
    `"${process.execPath}" -e "fs.mkdirSync(process.argv[1]); setTimeout(() => {}, 6e4)"`,
  );
  const [shell, isFile] = start.split(' ');
  const cwd = tempFolder();
  const file = join(cwd, 'job.sh');
  writeFileSync(file, script);
  const { pid } = startProcess(shell, isFile ? [file] : ['-c', script], { detached: true, cwd });
  const look = () => processTable.list().filter(({ pgid, zombie }) => pgid === pid && !zombie);
  await until('both programs', () => ['a', 'b'].every((name) => existsSync(join(cwd, name))));
  const found = findHiddenNohup(look(), { leader: { pid }, saysNohup: !isFile && line.includes('nohup') }).map((row) =>
    processTable.readArguments(row.pid).argv.at(-1),
  );
  process.kill(-pid, 'SIGKILL');
  expect(found).toEqual(expected);
});
