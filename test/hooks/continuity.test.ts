import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import * as z from 'zod/mini';
import { DAY_MS, GiB } from '../../src/core/units.ts';
import { clearNotice, continuityHook } from '../../src/hooks/continuity.ts';
import { readProcess } from '../../src/process/identity.ts';
import * as store from '../../src/sessions/continuity/store.ts';
import { loadConfig } from '../../src/store/config/load.ts';
import { readJsonLines } from '../../src/store/log-file.ts';
import { sandbox, startProcess, tempFolder } from '../support/sandbox.ts';
import { jsonLines, LINES, writeTranscript } from '../support/transcripts.ts';

const { user, assistant, compaction } = LINES.claude;
afterEach(() => vi.unstubAllEnvs());

function setUp(config = 'continuity: { enabled: true }') {
  const box = sandbox();
  box.writeConfig(config);
  const project = tempFolder();
  let now = Date.now();

  /** A session with a real process of its own. */
  function open(sessionId, lines = [], fields = {}) {
    const child = startProcess('sleep', ['100']);
    const own = readProcess(child.pid);
    const transcriptPath = writeTranscript(lines);
    const base = { client: 'claude', sessionId, cwd: project, transcriptPath, sessionProcess: () => own, ...fields };
    const fire = (event, more) =>
      continuityHook({ ...base, event, now: ++now, ...more }, box.home, () => loadConfig(box.home));
    return {
      fire,
      transcriptPath,
      start: (source = 'startup', more = {}) => fire('SessionStart', { source, ...more }),
      thread: () => store.readThread(box.home, base.client, sessionId),
      die: () => child.kill() && child.exited,
    };
  }

  async function finished(sessionId, text, fields) {
    const session = open(sessionId, [user(text)], fields);
    await session.fire('Stop');
    await session.die();
    return session;
  }
  return { ...box, project, open, finished };
}

const textsOf = (thread) => thread.messages.map(({ text }) => text);

describe('saving', () => {
  test.each(['', 'continuity: { enabled: false }', 'continuity: [broken'])('stores nothing with %j', async (config) => {
    const { home, open } = setUp(config);
    const session = open('a', [user('secret')]);
    for (const event of ['SessionStart', 'Stop', 'PostCompact', 'SessionEnd'])
      expect(await session.fire(event)).toEqual({});
    const written = readdirSync(home.root, { recursive: true });
    expect(written.filter((name) => !/^state(\/(policy\.json|last-good.*))?$/.test(name))).toEqual(['config.yaml']);
  });

  test('one private file per session, with the reply that the transcript does not have yet', async () => {
    const { home, open } = setUp();
    const session = open('a', [user('question')]);
    await session.fire('Stop', { lastAssistantMessage: 'answer' });
    expect(textsOf(session.thread())).toEqual(['question', 'answer']);
    appendFileSync(session.transcriptPath, jsonLines([assistant('answer')]));
    await session.fire('Stop', { lastAssistantMessage: 'answer', cwd: '/elsewhere' });
    expect(textsOf(session.thread())).toEqual(['question', 'answer']);

    const path = store.threadPath(home, session.thread());
    expect(readdirSync(dirname(path))).toHaveLength(1);
    expect([path, dirname(path), home.sessionLog].map((each) => statSync(each).mode & 0o777)).toEqual([
      0o600, 0o700, 0o600,
    ]);
  });

  test('a summary outlasts later stops, until the next compaction', async () => {
    const session = setUp().open('a', [user('one')]);
    await session.fire('PostCompact', { compactSummary: '<analysis>hm</analysis><summary>first</summary>' });
    await session.fire('Stop');
    expect(session.thread().summary.text).toBe('first');
    appendFileSync(session.transcriptPath, jsonLines(compaction('second', { at: Date.now() + 60_000 })));
    await session.fire('Stop');
    expect(session.thread().summary.text).toBe('second');
  });

  test('messages that the transcript no longer reaches are kept', async () => {
    const session = setUp().open('a', [user('one')]);
    await session.fire('Stop');
    await session.fire('Stop', { transcriptPath: '/missing' });
    await session.fire('Stop', { transcriptPath: writeTranscript([user('two')]) });
    expect(textsOf(session.thread())).toEqual(['one', 'two']);
  });

  test('a session id cannot lead out of the folder, or onto another session', async () => {
    const { home, userHome, finished } = setUp();
    const ids = ['../../x', '______x', '/tmp/x', 'a\0b', '..'];
    for (const id of ids) await finished(id, `from ${id}`);
    for (const id of ids) expect(textsOf(store.readThread(home, 'claude', id))).toEqual([`from ${id}`]);
    expect(readdirSync(home.threads)).toHaveLength(ids.length);
    expect(readdirSync(userHome)).toEqual(['.mac-pressure']);
  });

  test("starts and stops are logged with their folder, and a subagent's are not", async () => {
    const { home, project, open } = setUp();
    const session = open('a', [user('words')]);
    await session.start();
    await session.fire('Stop', { agentId: 'helper' });
    await session.fire('UserPromptSubmit');
    await session.fire('Stop');
    await session.fire('SessionEnd', { reason: 'exit' });
    const common = { v: 1, at: expect.any(Number), client: 'claude', sessionId: 'a', cwd: project };
    expect(readJsonLines(home.sessionLog, z.any())).toEqual([
      { ...common, event: 'start', why: 'startup' },
      { ...common, event: 'stop' },
      { ...common, event: 'end', why: 'exit' },
    ]);
  });

  test('files are pruned by age, then by size, oldest first', async () => {
    const { home, finished } = setUp();
    for (const days of [31, 3, 2, 1]) {
      const path = store.threadPath(home, (await finished(`d${days}`.padEnd(3, '_'), 'words')).thread());
      utimesSync(path, new Date(), new Date(Date.now() - days * DAY_MS));
    }
    const left = () => store.readThreads(home).map(({ sessionId }) => sessionId);
    expect(left()).toEqual(['d1_', 'd2_', 'd3_']);
    const oneFile = statSync(store.threadPath(home, store.readThreads(home)[0])).size;
    store.pruneThreads(home, { keepFor: 30 * DAY_MS, maxSize: 2.5 * oneFile }, Date.now());
    expect(left()).toEqual(['d1_', 'd2_']);
    const notes = `${home.threads}/notes.json`;
    writeFileSync(notes, 'not ours');
    utimesSync(notes, 0, 0);
    store.pruneThreads(home, { keepFor: 30 * DAY_MS, maxSize: 1 }, Date.now());
    expect([left(), existsSync(notes)]).toEqual([['d1_'], true]);
  });
});

describe('giving back', () => {
  test.each(['resume', 'compact'])('on %s a session gets its own thread and no other', async (source) => {
    const { open, finished } = setUp();
    const session = open('a', [user('mine')]);
    await session.fire('PostCompact', { compactSummary: 'gist' });
    await finished('b', 'theirs');
    expect((await session.start(source)).context.match(/mine|gist|theirs/g)).toEqual(['gist', 'mine']);
    expect(await open('c').start(source)).toEqual({});
  });

  test("a new session gets the project's last thread, with what came after its last stop", async () => {
    const { project, open, finished } = setUp();
    await finished('a', 'older');
    appendFileSync((await finished('b', 'newer')).transcriptPath, jsonLines([assistant('unsaved')]));
    await finished('c', 'foreign', { cwd: tempFolder() });
    const link = join(tempFolder(), 'link');
    symlinkSync(project, link);
    const { context, notice } = await open('d', [], { cwd: link }).start();
    expect(context.match(/older|newer|unsaved|foreign/g)).toEqual(['newer', 'unsaved']);
    expect(notice).toContain("picked up this project's Claude Code thread");
  });

  test('not while that session is open, and not in a subfolder', async () => {
    const { project, open } = setUp();
    const first = open('a', [user('parallel')]);
    await first.fire('Stop');
    expect(await open('b').start()).toEqual({});
    await first.fire('SessionEnd');
    mkdirSync(join(project, 'sub'));
    expect(await open('c', [], { cwd: join(project, 'sub') }).start()).toEqual({});
    expect((await open('d').start()).context).toContain('parallel');
  });

  test('to one of several sessions, and again if that one leaves without a word', async () => {
    const { open, finished } = setUp();
    await finished('a', 'the thread');
    const sessions = ['b', 'c', 'd'].map((id) => open(id));
    const replies = await Promise.all(sessions.map((session) => session.start()));
    expect(replies.filter(({ context }) => context)).toHaveLength(1);
    await sessions[replies.findIndex(({ context }) => context)].die();
    expect((await open('e').start()).context).toContain('the thread');
  });

  test('not a second time when the end of the first session is reported late', async () => {
    const { open, finished } = setUp();
    const first = await finished('a', 'the thread');
    await open('b').start();
    await first.fire('SessionEnd');
    expect(await open('c').start()).toEqual({});
  });

  test('not after /clear', async () => {
    const { open, finished } = setUp();
    await finished('a', 'older');
    expect(await open('b').start('clear')).toEqual({});
    await open('c', [user('cleared')]).fire('SessionEnd', { reason: 'clear' });
    expect(await open('d').start()).toEqual({});
  });

  test('not once it is older than pickUpWithin', async () => {
    const { open, finished } = setUp('continuity: { enabled: true, pickUpWithin: 1h }');
    await finished('a', 'stale');
    expect(await open('b').start('startup', { now: Date.now() + DAY_MS })).toEqual({});
  });

  test("a launched job neither takes the person's thread nor stands in its way", async () => {
    const { open, finished } = setUp();
    await finished('a', 'personal');
    vi.stubEnv('MAC_PRESSURE_MODE', 'autonomous');
    expect(await open('b').start()).toEqual({});
    await finished('c', 'launched');
    vi.stubEnv('MAC_PRESSURE_MODE', undefined);
    expect((await open('d').start()).context.match(/personal|launched/g)).toEqual(['personal']);
  });

  test.each([true, false])('a headless run leaves a closed thread for the person; continuity %s', async (enabled) => {
    const { home, open, finished, writeConfig } = setUp();
    const closed = await finished('a', 'closed');
    store.offerHandover(home, closed.thread());
    appendFileSync(closed.transcriptPath, jsonLines([assistant('last words')]));
    writeConfig(`continuity: { enabled: ${enabled} }`);
    for (const conduct of ['autonomous', 'interactive'])
      expect((await open(conduct, [], { conduct }).start()).context).toMatch(/"closed".*"last words"/s);
    expect(store.hasHandovers(home)).toBe(false);
  });

  test("a session that a supervised agent starts does not pass for that agent, and its successor's does", async () => {
    const { open } = setUp();
    vi.stubEnv('MAC_PRESSURE_AGENT', 'docs');
    const sessions = ['main', 'nested', 'next'].map((id) => open(id, [user(id)]));
    const [main, nested, next] = sessions;
    await main.start();
    await nested.start();
    await main.die();
    await nested.fire('Stop');
    await next.start();
    expect(sessions.map((session) => session.thread().agent)).toEqual(['docs', undefined, 'docs']);
  });

  test('a damaged file is passed over', async () => {
    const { home, open, finished } = setUp();
    await finished('a', 'whole');
    writeFileSync(store.threadPath(home, (await finished('b', 'torn')).thread()), '{"v":1,"messages":[null');
    expect((await open('c').start()).context).toContain('whole');
  });

  test.each(['b', 'a'])(
    "with continuity off, a closed session's thread reaches session %s and is then deleted",
    async (id) => {
      const { home, open, finished, writeConfig } = setUp();
      const closed = (await finished('a', 'closed')).thread();
      store.offerHandover(home, closed);
      writeConfig('');
      expect(await open('x', [], { cwd: tempFolder() }).start()).toEqual({});
      expect((await open(id).start(id === 'a' ? 'resume' : 'startup')).context).toContain('user: "closed"');
      expect([store.hasHandovers(home), existsSync(store.threadPath(home, closed))]).toEqual([false, false]);
    },
  );

  test.each([true, false])("a closed session's thread waits for a week, and stays after that: %s", async (enabled) => {
    const { home, finished } = setUp();
    store.offerHandover(home, (await finished('a', 'closed')).thread());
    const waitsAfter = (days) => {
      store.pruneThreads(home, { enabled, keepFor: 30 * DAY_MS, maxSize: GiB }, Date.now() + days * DAY_MS);
      return store.hasHandovers(home);
    };
    expect([waitsAfter(6), waitsAfter(8)]).toEqual([true, false]);
    expect(store.readThreads(home)).toHaveLength(enabled ? 1 : 0);
  });
});

describe('/clear', () => {
  test('tells the person, with continuity off, that only leaving frees a large session', async () => {
    const reply = await setUp('sessions: { large: 1KiB }').open('a').start('clear');
    expect(reply).toEqual({
      notice: expect.stringContaining('/clear frees none of it; only leaving does, which ends those too'),
    });
  });

  test('counts the whole tree, and says nothing of a small one', () => {
    const table = () =>
      [
        [3, 2],
        [1, 0],
        [2, 1],
        [4, 0],
      ].map(([pid, ppid]) => ({ pid, ppid, memoryBytes: GiB }));
    expect(clearNotice('claude', 1, 3 * GiB, { list: table })).toContain('still holds 3.0 GiB');
    expect(clearNotice('claude', 1, 3 * GiB + 1, { list: table })).toBeUndefined();
    expect(clearNotice('claude', undefined, 0, { list: table })).toBeUndefined();
  });
});

test.each(['', 'continuity: { enabled: true }'])(
  "a thread goes to no other vendor's client, with %j",
  async (config) => {
    const { home, open, project } = setUp(config);
    const messages = [{ role: 'user', text: 'the key is 123', at: 1 }];
    const thread = {
      v: 1,
      client: 'claude',
      sessionId: 'a',
      cwd: realpathSync(project),
      savedAt: Date.now(),
      messages,
    };
    store.writeThread(home, thread);
    store.offerHandover(home, thread);
    for (const client of ['gemini', 'codex']) expect(await open(client, [], { client }).start()).toEqual({});
    for (const source of ['new', undefined])
      expect(await open(`${source}`).fire('SessionStart', { source })).toEqual({});
    expect((await open('next').start()).context).toContain('the key is 123');
  },
);
