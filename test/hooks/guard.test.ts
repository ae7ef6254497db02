import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { readLeases, spawnBacklogPaths, transact } from '../../src/admission/ledger.ts';
import { safeName } from '../../src/core/safe-text.ts';
import { guardHook } from '../../src/hooks/guard.ts';
import { rememberFleet } from '../../src/netdata/fleet/saved-lights.ts';
import { ownInstanceId, readProcess } from '../../src/process/identity.ts';
import { loadConfig } from '../../src/store/config/load.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { tryLock } from '../../src/store/lock.ts';
import { laxConfig, lit } from '../admission/builders.ts';
import { sandbox, startProcess } from '../support/sandbox.ts';
import { slowTest } from '../support/slow.ts';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

const later = (ms) => vi.setSystemTime(Date.now() + ms);

/** A session of one client, with the monitor down. */
function session(guard = {}, defaults = {}) {
  const box = sandbox();
  vi.setSystemTime(Date.now());
  box.writeConfig(laxConfig({ guard: { mode: 'block', ...guard } }));
  const transcriptPath = join(box.userHome, 's1.jsonl');
  const sessionProcess = () => ({ pid: process.pid, instanceId: ownInstanceId() });
  const send = (event, fields) =>
    guardHook(
      {
        client: 'claude',
        sessionId: 's1',
        transcriptPath,
        sessionProcess,
        callerPid: () => undefined,
        event,
        ...defaults,
        ...fields,
      },
      box.home,
      readVerdict(box.home.verdict),
      () => loadConfig(box.home),
    );
  return {
    ...box,
    send,
    transcriptPath,
    spawn: (toolUseId, fields) => send('PreToolUse', { tool: 'spawn', toolUseId, ...fields }),
    returns: (toolUseId, fields) => send('PostToolUse', { tool: 'spawn', toolUseId, ...fields }),
    start: (agentId, fields) => send('SubagentStart', { agentId, ...fields }),
    places: () => readLeases(box.home).map((lease) => lease.agentId ?? lease.toolUseId ?? lease.state),
  };
}

describe('answers', () => {
  test('refuses past the cap, tells the model, the person and the log, and takes no lease', async () => {
    const it = session();
    for (const id of ['t1', 't2', 't3']) expect(await it.spawn(id, { cwd: '/work/sh$p' })).toEqual({});
    const { deny, ...rest } = await it.spawn('t4');
    expect(deny).toContain(`refused this subagent on ${safeName(hostname())}: the cap`);
    expect(deny).toMatch(/3 subagents running \(cap 3\), [\d.]+ .iB available less 768 MiB reserved/);
    expect(rest).toEqual({ notice: deny });
    expect(readEvents(it.home)).toMatchObject([{ type: 'spawn-refused', text: deny, client: 'claude' }]);
    expect(it.places()).toEqual(['t1', 't2', 't3']);
    expect(readLeases(it.home)[0].label).toBe('Claude Code subagent in sh_p');
  });

  test('only warns by default, and still counts', async () => {
    const it = session({ mode: 'warn', minAvailable: '9000GiB' });
    expect(await it.spawn('t1')).toEqual({ context: expect.stringContaining('memory is short') });
    expect(await it.spawn(undefined, { client: 'gemini' })).toEqual({ notice: expect.stringContaining('advises') });
    expect(readLeases(it.home).map(({ label }) => label)).toEqual(['Claude Code subagent', 'Gemini CLI subagent']);
    expect(readEvents(it.home)).toEqual([]);
  });

  test("follows this host's policy", async () => {
    const it = session();
    it.writeConfig(`hosts:\n  "no-such-*": { guard: { mode: off } }\n  "*": { guard: { mode: block, maxAgents: 0 } }`);
    expect((await it.spawn('t1')).deny).toContain('(cap 0)');
  });

  test('names a machine of the fleet that has room', async () => {
    const it = session({ maxAgents: 0 });
    rememberFleet(it.home, [{ name: 'studio', light: 'GREEN', availableBytes: 9 * 2 ** 30 }]);
    expect((await it.spawn('t1')).deny).toContain('studio is GREEN');
  });

  test('off says and keeps nothing', async () => {
    const it = session({ mode: 'off', maxAgents: 0 });
    expect([await it.spawn('t1'), await it.start('a1')]).toEqual([{}, {}]);
    expect(existsSync(it.home.leases)).toBe(false);
  });

  test('the override lets a spawn through, and it counts', async () => {
    const it = session({ maxAgents: 0 });
    vi.stubEnv('MAC_PRESSURE_OVERRIDE', '0');
    expect(await it.spawn('t1')).toHaveProperty('deny');
    vi.stubEnv('MAC_PRESSURE_OVERRIDE', '1');
    expect(await it.spawn('t2')).toEqual({});
    expect(it.places()).toEqual(['t2']);
  });

  test('a home that cannot be written refuses only what a look shows to be too much', async () => {
    for (const maxAgents of [0, 1]) {
      const it = session({ maxAgents });
      writeFileSync(it.home.state, '');
      expect('deny' in (await it.spawn('t1'))).toBe(maxAgents === 0);
    }
  });

  test('block holds when the config stops parsing', async () => {
    const it = session({ maxAgents: 0 });
    await it.spawn('t1');
    it.writeConfig('guard: { mode: block, maxAgents: 0');
    expect(await it.spawn('t2')).toHaveProperty('deny');
  });

  test.for([
    [{ heavyCommands: true }, 'RED', 'npm test --token=s3cret', true],
    [{ heavyCommands: true }, 'YELLOW', 'npm test', false],
    [{ heavyCommands: true }, 'RED', 'git status', false],
    [{ heavyCommands: true }, 'RED', 'mac-pressure run -- npm test', false],
    [{ heavyCommands: true, mode: 'warn' }, 'RED', 'npm test', false],
    [{}, 'RED', 'npm test', false],
  ])('with %j under %s, %s is refused: %s', async ([guard, light, command, isRefused]) => {
    const it = session(guard);
    it.publish(lit(light));
    const reply = await it.send('PreToolUse', { tool: 'shell', command });
    expect(Object.keys(reply)).toEqual(isRefused ? ['deny', 'notice'] : []);
    expect(readEvents(it.home).map(({ type }) => type)).toEqual(isRefused ? ['command-refused'] : []);
    expect(JSON.stringify([reply, readEvents(it.home)])).not.toContain('s3cret');
    vi.stubEnv('MAC_PRESSURE_OVERRIDE', '1');
    expect(await it.send('PreToolUse', { tool: 'shell', command })).toEqual({});
  });

  test.for([
    ['bypassPermissions', /mac-pressure run -- COMMAND/],
    ['dontAsk', /\)\. Do light work, and try it again later\. If none is left, stop and say why\. The person/],
  ])('a refusal in the mode %s names a step that the agent can take', async ([permissionMode, step]) => {
    const it = session({ heavyCommands: true });
    it.publish(lit('RED'));
    vi.stubEnv('CLAUDE_CONFIG_DIR', it.userHome);
    vi.stubEnv('CLAUDE_PROJECT_DIR', it.userHome);
    expect((await it.send('PreToolUse', { tool: 'shell', command: 'make', permissionMode })).deny).toMatch(step);
  });
});

describe('a place', () => {
  test('is provisional until the start, and ends at the stop with that id', async () => {
    const it = session();
    for (const id of ['t1', 't1', 't2']) await it.spawn(id);
    for (const id of ['a1', 'a1', undefined]) await it.start(id);
    expect(it.places()).toEqual(['a1', 't2']);
    for (const agentId of ['housekeeping', undefined]) await it.send('SubagentStop', { agentId });
    expect(it.places()).toEqual(['a1', 't2']);
    await it.send('SubagentStop', { agentId: 'a1', sessionId: 'after-clear' });
    expect(it.places()).toEqual(['t2']);
  });

  test("is taken by a start that had none, never from another session's spawn", async () => {
    const it = session();
    await it.spawn('t1', { sessionId: 's2' });
    await it.spawn('t1', { sessionId: 's3' });
    await it.start('a1');
    expect(it.places()).toEqual(['t1', 't1', 'a1']);
  });

  test('lapses when the spawn never starts, and later when the subagent falls silent', async () => {
    const it = session();
    await it.start('a1');
    await it.spawn('t2');
    later(20_000);
    expect(it.places()).toEqual(['a1']);
    later(30 * 60_000 - 20_001);
    expect(it.places()).toEqual(['a1']);
    later(1);
    expect(it.places()).toEqual([]);
  });

  test.for([
    ['claude', 's1/subagents/agent-a1.jsonl'],
    ['codex', 's1.jsonl'],
  ])('of %s follows %s', async ([client, file]) => {
    const it = session({}, { client });
    await it.start('a1');
    expect(readLeases(it.home)[0].transcript).toBe(join(it.userHome, file));
  });

  test.for([
    ['{"type":"tool_result","tool_use_id":"t1"}', true],
    ['{"type":"function_call_output","call_id":"t1"}', true],
    ['{"type":"function_call","call_id":"t1"}\n{"type":"function_call_output","call_id":"t0"}', false],
    ['{"type":"tool_use","id":"t1"}\n{"tool_use_id":"t10"}', false],
  ])('is free at once after %s: %s', async ([line, isFree]) => {
    const it = session({ maxAgents: 1 });
    await it.spawn('t1');
    writeFileSync(it.transcriptPath, `${'x'.repeat(300_000)}\n${line}\n`);
    await it.spawn('t2', { sessionId: 's2' });
    expect(it.places()).toEqual([isFree ? 't2' : 't1']);
  });

  test('survives a transcript that cannot be read', async () => {
    const it = session();
    mkdirSync(it.transcriptPath);
    for (const id of ['t1', 't2']) await it.spawn(id);
    expect(it.places()).toEqual(['t1', 't2']);
  });

  test('outlives a tool call that returns at launch', async () => {
    const it = session();
    await it.spawn('t1');
    later(15_000);
    await it.returns('t1', { inBackground: true });
    writeFileSync(it.transcriptPath, '{"tool_use_id":"t1"}');
    later(15_000);
    await it.send('Stop');
    await it.spawn('t2');
    expect(it.places()).toEqual(['t1', 't2']);
    await it.start('a1');
    await it.spawn('t3');
    expect(it.places()).toEqual(['a1', 't2', 't3']);
  });

  test('ends when the tool call fails, or returns with no start', async () => {
    const it = session({ maxAgents: 9 });
    for (const id of ['t1', 't2', 't3', 't4']) await it.spawn(id);
    for (const id of ['a1', 'a2']) await it.start(id);
    for (const id of ['t1', 't3', 'unknown']) await it.returns(id);
    await it.returns('t4', { tool: 'shell' });
    expect(it.places()).toEqual(['a1', 'a2', 't4']);
    await it.send('PostToolUseFailure', { tool: 'spawn', toolUseId: 't2', inBackground: true });
    expect(it.places()).toEqual(['a1', 't4']);
  });

  test('ends with the turn, unless it is in the background', async () => {
    const it = session({ maxAgents: 9 });
    for (const id of ['a1', 'a2']) await it.start(id);
    await it.spawn('t3');
    await it.send('Stop', { agentId: 'a1' });
    expect(it.places()).toEqual(['a1', 'a2', 't3']);
    await it.send('Stop');
    expect(it.places()).toEqual(['a1', 'a2']);
    await it.send('Stop', { backgroundAgentIds: ['a2'] });
    expect(it.places()).toEqual(['a2']);
  });

  test('ends with its session, though the process goes on', async () => {
    const it = session();
    await it.start('a1');
    await it.start('a2', { sessionId: 's2' });
    await it.send('SessionEnd', { reason: 'clear' });
    expect(it.places()).toEqual(['a2']);
  });

  test('ends when its client dies', async () => {
    const client = startProcess('sleep', ['60']);
    const facts = readProcess(client.pid);
    const it = session({}, { sessionProcess: () => facts });
    await it.start('a1');
    await it.spawn('t2');
    expect(it.places()).toEqual(['a1', 't2']);
    client.kill('SIGKILL');
    await client.exited;
    expect(it.places()).toEqual([]);
  });

  test("of Gemini's lasts for the tool call, which has no id", async () => {
    const it = session({}, { client: 'gemini', sessionProcess: () => undefined });
    for (let call = 0; call < 3; call++) expect(await it.spawn()).toEqual({});
    expect(await it.spawn()).toHaveProperty('deny');
    await it.returns();
    later(20_000);
    await it.spawn(undefined, { sessionId: 's2' });
    expect(it.places()).toEqual(['running', 'running', 'running']);
    // A later turn: the two that never returned were denied elsewhere.
    await it.spawn();
    expect(it.places()).toHaveLength(2);
    await it.send('Stop');
    expect(readLeases(it.home)).toMatchObject([{ sessionId: 's2' }]);
  });

  test('an ending with nothing to end touches no file', async () => {
    const it = session();
    for (const event of ['Stop', 'SessionEnd', 'SubagentStop', 'UserPromptSubmit']) await it.send(event);
    await it.send('PreToolUse', { tool: 'other' });
    expect(existsSync(it.home.state)).toBe(false);
  });
});

describe('while the lock is busy', () => {
  slowTest('block refuses, and what goes through is counted afterwards', async () => {
    const it = session();
    const lock = tryLock(it.home.leasesLock);
    expect((await it.spawn('t1')).deny).toMatch(/could not be counted.*Try again/);
    vi.stubEnv('MAC_PRESSURE_OVERRIDE', '1');
    expect(await it.spawn('t2')).toEqual({});
    lock.release();
    await it.spawn('t3');
    expect(it.places()).toEqual(['t2', 't3']);
  });

  slowTest('no start or stop is lost, and no conversation is stored', async () => {
    const it = session();
    await it.start('a1');
    const lock = tryLock(it.home.leasesLock);
    await it.send('SubagentStop', { agentId: 'a1', lastAssistantMessage: 's3cret' });
    later(1);
    await it.start('a2');
    expect(spawnBacklogPaths(it.home).map((path) => readFileSync(path, 'utf8').includes('s3cret'))).toEqual([
      false,
      false,
    ]);
    lock.release();
    // As `run` would, which knows nothing of these events.
    await transact(it.home, (ledger) => ledger.leases.pop());
    expect(existsSync(it.home.spawnMarker)).toBe(true);
    await it.spawn('t3');
    expect(it.places()).toEqual(['a2', 't3']);
  });
});

describe('a workflow', () => {
  const WORKFLOW = { workflowWidth: 2, inBackground: true };

  test('is refused when it could pass the cap, or is a fan-out under YELLOW', async () => {
    const it = session();
    expect((await it.spawn('w1', { workflowWidth: 8 })).deny).toMatch(/up to 8 at a time.*Use the Agent tool/);
    it.publish(lit('YELLOW'));
    expect(await it.spawn('w2', WORKFLOW)).toHaveProperty('deny');
  });

  test('keeps its places between its subagents and past the turn, until it is over', async () => {
    const it = session();
    await it.spawn('w1', WORKFLOW);
    await it.returns('w1', WORKFLOW);
    const folder = join(it.userHome, 's1/subagents/workflows/wf_1');
    mkdirSync(folder, { recursive: true });
    await it.start('a1');
    expect(readLeases(it.home)[0].transcript).toBe(join(folder, 'agent-a1.jsonl'));
    await it.send('Stop');
    await it.send('SubagentStop', { agentId: 'a1' });
    expect(it.places()).toEqual(['w1', 'w1']);
    await it.spawn('t2');
    for (const id of ['a2', 'a3']) await it.start(id);
    expect(it.places()).toEqual(['a3', 'w1', 'a2']);
    await it.send('Stop', { backgroundAgentIds: ['a2'] });
    expect(it.places()).toEqual(['a2']);
  });

  test('reserves for one subagent by default', async () => {
    const it = session({ mode: 'warn' });
    expect(await it.spawn('w1', { workflowWidth: 16 })).toEqual({});
    expect(it.places()).toEqual(['w1']);
  });
});
