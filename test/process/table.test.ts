import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KiB, MiB } from '../../src/core/units.ts';
import { runCommand } from '../../src/process/darwin/mac.ts';
import { DarwinProcessTable } from '../../src/process/darwin/table.ts';
import { LinuxProcessTable } from '../../src/process/linux/table.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { processRow } from '../admission/builders.ts';
import { needsProgram } from '../support/needs.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInMac } from '../support/stand-in-mac.ts';

const row = (pid, ppid, mebibytes, fields) => processRow(pid, { ppid, memoryBytes: mebibytes * MiB, ...fields });
const status = (state = 'S', pending = '0000') =>
  `Name:\tx\nState:\t${state}\nVmRSS:\t1 kB\nShdPnd:\t000000000000${pending}\n`;

function onLinux(tree, files) {
  const proc = tempFolder();
  for (const [path, text] of Object.entries(files)) writeAtomically(join(proc, path), text);
  return new LinuxProcessTable(proc).readUsage(tree);
}

test('Linux gives each process its share, without mapped files, and nothing to one that has left', () => {
  const files = {
    '1/smaps_rollup': 'Rss: 900 kB\nPss: 500 kB\nPss_Anon: 100 kB\nPss_File: 380 kB\nPss_Shmem: 20 kB\nSwapPss: 3 kB\n',
    '2/smaps_rollup': 'Rss: 900 kB\nPss: 4000 kB\n',
  };
  expect(onLinux([row(1, 0, 400), row(2, 1, 400), row(3, 1, 400)], files).bytes).toBe(4123 * KiB);
});

test('where Linux hides the shares, a program and its forks count as their largest', () => {
  const tree = [row(1, 0, 400), row(2, 1, 410, { isFork: true }), row(3, 1, 7)];
  expect(onLinux(tree, { '1/status': status(), '2/status': status(), '3/status': status() }).bytes).toBe(417 * MiB);
});

test.for([
  [status('S', '4000'), [], false],
  [status('T', '0200'), [1], false],
  [status('T', '4000'), [1], true],
  [status('T', '0002'), [1], true],
])('Linux shows what is stopped, and whether it was asked to end, case %#', ([text, stoppedPids, hasEndPending]) => {
  expect(onLinux([row(1, 0, 5)], { '1/status': text })).toMatchObject({ bytes: 5 * MiB, stoppedPids, hasEndPending });
});

test('a Mac counts a program and its forks once, and by footprint while it swaps', () => {
  const { mac, answers } = standInMac();
  const table = new DarwinProcessTable(mac);
  answers.ps = () => '    1 S        4006\n    2 T           6\n    3 S+          6\n    4 R    10004006\n';
  answers.top = () => 'PID    MEM\n3  900M\n4  80M\n';
  const tree = [row(1, 0, 400), row(2, 1, 400), row(3, 2, 410), row(4, 2, 50)];
  expect(table.readUsage(tree, false)).toMatchObject({ bytes: 460 * MiB, kind: 'resident', stoppedPids: [2] });
  expect(table.readUsage(tree, true)).toMatchObject({ bytes: 980 * MiB, kind: 'footprint' });
});

test.for(['proc', 'lsof'])('%s says whose a connection is', async (way, context) => {
  if (way === 'proc' && process.platform !== 'linux') context.skip('needs Linux');
  const lsof = way === 'lsof' ? needsProgram(context, 'lsof') : undefined;
  const run = (_file, args) => runCommand(lsof, args, 60_000);
  const tableOf = (uid) => (lsof ? new DarwinProcessTable({ uid, run }) : new LinuxProcessTable('/proc', uid));
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  onTestFinished(() => client.destroy() && server.close());
  await once(client, 'connect');
  const [{ localPort, remotePort }, uid] = [client, process.getuid()];
  expect(await tableOf(uid).isOwnConnection(localPort, remotePort)).toBe(true);
  expect(await tableOf(uid + 1).isOwnConnection(localPort, remotePort)).toBe(false);
  expect(await tableOf(uid).isOwnConnection(localPort, 1)).toBe(false);
  await once(client.end(), 'close');
  expect(await tableOf(uid).isOwnConnection(localPort, remotePort)).toBe(false);
});

test('a Mac measures footprints anew for a scan that follows a close', async () => {
  const { mac, start, change } = standInMac();
  const table = new DarwinProcessTable(mac);
  const pid = start(1, ['leak'], { footprintBytes: 100 * MiB });
  const measure = async () => (await table.scan({ now: true })).find((each) => each.pid === pid).memoryBytes;
  await measure();
  change(pid, { footprintBytes: 900 * MiB });
  expect(await measure()).toBe(100 * MiB);
  table.close();
  expect(await measure()).toBe(900 * MiB);
});
