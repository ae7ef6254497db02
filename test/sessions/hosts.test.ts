import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tokenOf } from '../../src/core/session.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { inToldFolder, stopCommandOf, withHostedThread } from '../../src/sessions/hosts.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { tempFolder } from '../support/sandbox.ts';
import { writeTranscript } from '../support/transcripts.ts';
import { NOW, processWith, scanWith, sessionWith } from './builders.ts';

const idOf = (digit) => `${digit.repeat(8)}-0000-0000-0000-000000000000`;
const threadIn = (cwd, digit, beganAt = NOW) =>
  writeTranscript(
    [{ timestamp: new Date(beganAt).toISOString(), type: 'session_meta', payload: { cwd } }],
    join(tempFolder(), `rollout-${idOf(digit)}.jsonl`),
  );
const commandOf = (pid, digit) => processWith(pid, 20, 'other', { owner: 20, thread: tokenOf(idOf(digit)) });

test('the stop command is for the managed server of that Codex home, while nothing uses it', () => {
  const CODEX_HOME = join(tempFolder(), 'my codex');
  writeAtomically(join(CODEX_HOME, 'app-server-daemon/daemon.pid'), '{"pid":20}');
  const server = { pid: 20, client: 'codex', isHost: true, hostedTranscripts: [], variables: { CODEX_HOME } };
  const commandFor = (fields, processes = []) => stopCommandOf({ ...server, ...fields }, scanWith(processes));
  expect(commandFor({}, [processWith(21, 20, 'mcp', { owner: 20 })])).toBe(
    `CODEX_HOME='${CODEX_HOME}' codex app-server daemon stop`,
  );
  expect([
    commandFor({ pid: 30 }),
    commandFor({ hostedTranscripts: ['/a'] }),
    commandFor({}, [commandOf(21, '1')]),
    commandFor({}, [processWith(10, 1, 'agent', { client: 'codex' })]),
  ]).toEqual([undefined, undefined, undefined, undefined]);
});

test("a session answers for its folder's threads, and in doubt for more", () => {
  const hostedTranscripts = [threadIn('/shop', '1'), threadIn('/blog', '2'), threadIn('/moved', '3')];
  const machine = scanWith([commandOf(21, '1'), commandOf(22, '2'), commandOf(23, '3')], {
    details: [{ pid: 20, client: 'codex', isHost: true, hostedTranscripts }],
  });
  const sessions = ['/shop', '/shop', '/blog', '/new'].map((cwd, n) => sessionWith(10 + n, { client: 'codex', cwd }));
  const completed = sessions.map((session) => withHostedThread(session, sessions, machine));
  expect(completed.map(({ served }) => served.commands.map(({ pid }) => pid))).toEqual([
    [21, 22, 23],
    [21, 22, 23],
    [22, 23],
    [21, 22, 23],
  ]);
});

test.for([
  ['each has its own', ['1', '2'], 0, 0, [], idOf('1')],
  ['its own is unloaded, and the other is unused', ['2'], 1, 0, [22], undefined],
  ['the one that it may just have left is still loaded', ['1', '2'], 1, 0, [22], undefined],
  ['there is a spare, but it has long been quiet', ['1', '2'], 1, HOUR_MS, [], idOf('1')],
  ['it has since worked in a conversation of a third folder', ['1', '2', '3'], 0, HOUR_MS, [], undefined],
])("a terminal's commands and id beside one elsewhere, when %s", ([, digits, blanks, quietMs, pids, sessionId]) => {
  const variables = { CODEX_HOME: tempFolder() };
  for (const name of ['.lock', ...digits, ...'x'.repeat(blanks)])
    writeAtomically(join(variables.CODEX_HOME, 'thread-writer-locks', name), '');
  const hostedTranscripts = digits.map((digit) => threadIn(['/shop', '/blog', '/third'][digit - 1], digit));
  for (const [n, path] of hostedTranscripts.entries()) utimesSync(path, 0, (NOW - quietMs) / 1000 + n + 1);
  const machine = scanWith([commandOf(22, '2')], {
    details: [{ pid: 20, client: 'codex', isHost: true, hostedTranscripts }],
  });
  const fields = { client: 'codex', variables, lastActiveAt: NOW - quietMs };
  const sessions = ['/shop', '/blog'].map((cwd, n) => sessionWith(10 + n, { ...fields, cwd }));
  const found = withHostedThread(sessions[0], sessions, machine);
  expect([found.served.commands.map(({ pid }) => pid), found.sessionId]).toEqual([pids, sessionId]);
});

test("a terminal that works in another terminal's folder answers for the threads there", () => {
  const hostedTranscripts = [threadIn('/shop', '1'), threadIn('/blog', '2'), threadIn('/blog', '3')];
  const machine = scanWith([commandOf(23, '3')], {
    details: [{ pid: 20, client: 'codex', isHost: true, hostedTranscripts }],
  });
  const sessions = ['/shop', '/shop', '/blog'].map((cwd, n) => sessionWith(10 + n, { client: 'codex', cwd }));
  expect(withHostedThread(sessions[1], sessions, machine).served.commands).toMatchObject([{ pid: 23 }]);
});

test.for([
  ['began there since that terminal did', NOW, '/shop', []],
  ['is older than that terminal, so either may have resumed it', 1, '/shop', [22]],
  ["began there, while this terminal's folder is unknown", NOW, undefined, [22]],
])("a thread in another terminal's folder that %s", ([, beganAt, cwd, pids]) => {
  const hostedTranscripts = [threadIn('/shop', '1'), threadIn('/blog', '2', beganAt)];
  const machine = scanWith([commandOf(22, '2')], {
    details: [{ pid: 20, client: 'codex', isHost: true, hostedTranscripts }],
  });
  const sessions = [cwd, '/blog'].map((cwd, n) => sessionWith(10 + n, { client: 'codex', cwd }));
  expect(withHostedThread(sessions[0], sessions, machine).served.commands.map(({ pid }) => pid)).toEqual(pids);
});

test.for([
  ['was resumed in the other terminal', ['/shop', '/blog'], []],
  ['is in the other terminal, while this one has had no prompt', ['/blog'], []],
  ["is an editor's, with no terminal in its folder", ['/shop', '/third'], []],
  ['may be this one, which has none in its own folder', ['/third'], [22]],
])('a conversation that has gone on since the terminal last drew, and %s', ([, folders, pids]) => {
  const hostedTranscripts = folders.map((cwd) => threadIn(cwd, cwd === '/shop' ? '1' : '2', 1));
  const machine = scanWith([commandOf(22, '2')], {
    details: [{ pid: 20, client: 'codex', isHost: true, hostedTranscripts }],
  });
  const commandsAfter = (quietMs, isSuspended = false) => {
    const fields = { client: 'codex', lastActiveAt: Date.now() - quietMs };
    const sessions = ['/shop', '/blog'].map((cwd, n) => sessionWith(10 + n, { ...fields, cwd }));
    return withHostedThread(sessions[0], sessions, machine, () => !isSuspended).served.commands.map(({ pid }) => pid);
  };
  expect([commandsAfter(8000), commandsAfter(60_000, true), commandsAfter(60_000)]).toEqual([[22], [22], pids]);
});

test('a terminal works in the folder that -C or --cd names', () => {
  const root = tempFolder();
  const [shop, blog] = [join(root, 'shop'), join(root, 'blog')];
  writeAtomically(join(blog, 'README'), '');
  const folderOf = (line) => inToldFolder({ pid: 10, client: 'codex', cwd: shop }, () => line.split(' ')).cwd;
  const lines = ['-C ../blog', '-C../blog/', `--cd=${blog}`, 'resume --last --cd ../blog go'];
  expect(lines.map(folderOf)).toEqual(lines.map(() => blog));
  expect(['-c a=b go', '-C ../gone'].map(folderOf)).toEqual([shop, undefined]);
});
