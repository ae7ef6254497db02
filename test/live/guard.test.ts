import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readLeases } from '../../src/admission/ledger.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { parseInstanceId } from '../../src/process/facts.ts';
import { readProcess } from '../../src/process/identity.ts';
import { settingsPath } from '../../src/setup/settings/client-settings.ts';
import { hookSettings } from '../../src/setup/settings/hook-entries.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { tryLock } from '../../src/store/lock.ts';
import { isAlive, workshop } from '../admission/real-processes.ts';
import { runClient } from '../support/real-client/run-client.ts';
import { startProcess } from '../support/sandbox.ts';
import { startSession } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';

const ENTRY = installedPath('hooks/mac-pressure-hook');
const guarded = () => workshop({ guard: { mode: 'block', startWithin: '5m' } });

test('32 calls at once get exactly 3 places, also after holders are killed', async () => {
  const box = guarded();
  const sessions = await Promise.all(Array.from({ length: 6 }, () => startSession({ env: box.env })));
  let calls = 0;
  async function admitted(living) {
    const replies = await Promise.all(
      Array.from({ length: 32 }, (_, index) => {
        const session = living[index % living.length];
        const payload = {
          session_id: session.sessionId,
          tool_name: 'Agent',
          tool_input: {},
          tool_use_id: `t${++calls}`,
        };
        const argv = [ENTRY, '--client', 'claude', '--event', 'PreToolUse', '--match', 'spawn'];
        return session.exec(argv, { input: JSON.stringify(payload) });
      }),
    );
    expect(replies.filter(({ exitCode, stdout }) => exitCode !== 0 || stdout.includes('"allow"'))).toEqual([]);
    return replies.filter(({ stdout }) => !stdout.includes('"deny"')).length;
  }
  expect(await admitted(sessions)).toBe(3);

  // The race picked the holders. One more process dies with the lock in its hand.
  const holders = readLeases(box.home).map(({ holder }) => parseInstanceId(holder).pid);
  const locker = startProcess('sleep', ['60']);
  writeFileSync(join(box.home.leasesLock, readProcess(locker.pid).instanceId), '');
  const victims = [...sessions.filter(({ pid }) => holders.includes(pid)), locker];
  for (const { pid } of victims) process.kill(pid, 'SIGKILL');
  await until('the holders to die', () => !victims.some(({ pid }) => isAlive(pid)));
  expect(await admitted(sessions.filter(({ pid }) => isAlive(pid)))).toBe(3);
  expect(readEvents(box.home).filter(({ type }) => type === 'spawn-refused')).toHaveLength(58);
});

function hookedUp(client, otherHook) {
  const box = guarded();
  const hooks = hookSettings(client, shellWord(ENTRY));
  if (otherHook) hooks.PreToolUse.push({ matcher: 'Agent', hooks: [{ type: 'command', command: otherHook }] });
  writeAtomically(settingsPath(client, box.env), JSON.stringify({ hooks }));
  return box;
}

const refusals = (calls) => calls.filter(({ result }) => result?.text.includes('mac-pressure refused this subagent'));

test.for([
  ['claude', true],
  ['codex', false],
  ['codex', true],
  ['gemini', false],
])(
  'the real %s (default model: %s), asked for 6 subagents, runs 3 and reads why',
  async ([client, hasDefaultModel], context) => {
    const box = hookedUp(client);
    // Each subagent stays until all six calls are answered.
    const log = join(box.home.history, 'events.jsonl');
    const part = `n=0; until [ "$(grep -c spawn-refused '${log}')" = 3 ] || [ $((n += 1)) -gt 300 ]; do sleep 0.1; done`;
    writeAtomically(box.path('project/part.sh'), `${part}; echo part >> parts`);
    writeAtomically(
      box.path('project/all.sh'),
      `n=0; while [ -e '${box.home.spawnMarker}' ] && [ $((n += 1)) -lt 90 ]; do sleep 0.1; done`,
    );
    const steps = [{ subagents: 6, steps: [{ bash: 'sh part.sh' }, { text: 'Done.' }] }, { bash: 'sh all.sh' }];
    const { calls } = await runClient(context, { client, userHome: box.userHome, steps, hasDefaultModel });
    expect(box.read('project/parts')).toBe('part\n'.repeat(3));
    expect(refusals(calls)).toHaveLength(3);
    expect(refusals(calls)[0].result.text).toContain('3 subagents running (cap 3)');
    expect(existsSync(box.home.spawnMarker)).toBe(false);
  },
);

test('in the real Claude Code, spawns that ended or that another hook denied hold no place', async (context) => {
  const box = hookedUp('claude', 'test -e open || { echo Not yet. >&2; exit 2; }');
  const three = { subagents: 3, steps: [{ bash: 'echo part >> parts' }, { text: 'Done.' }] };
  const steps = [three, { bash: 'touch open; sleep 1' }, three, three];
  const { calls } = await runClient(context, { client: 'claude', userHome: box.userHome, steps });
  expect(calls.filter(({ result }) => result?.text.includes('Not yet.'))).toHaveLength(3);
  expect(refusals(calls)).toEqual([]);
  expect(box.read('project/parts')).toBe('part\n'.repeat(6));
});

test.for([
  [4, 0],
  [2, 6],
])(
  'in the real Claude Code, a workflow %i wide runs %i of 6 subagents, and they count',
  async ([width, count], context) => {
    const box = hookedUp('claude');
    const script = `export const meta = { name: 'six', description: 'Six parts' }
return await parallel([1, 2, 3, 4, 5, 6].map(() => () => agent('Do a part.')))`;
    const settings = settingsPath('claude', box.env);
    const { hooks } = JSON.parse(readFileSync(settings, 'utf8'));
    const command = `grep -o '"kind":"spawn"' '${box.home.leases}' | wc -l >> places`;
    hooks.SubagentStart.push({ matcher: 'workflow-subagent', hooks: [{ type: 'command', command }] });
    writeAtomically(settings, JSON.stringify({ hooks }));
    const { calls } = await runClient(context, {
      client: 'claude',
      userHome: box.userHome,
      args: ['--allowedTools', 'Workflow'],
      env: { CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS: `${width}` },
      steps: [{ tool: 'Workflow', input: { script } }],
    });
    expect(box.read('project/places')).toBe(`${width}\n`.repeat(count));
    expect(refusals(calls)).toHaveLength(count ? 0 : 1);
    expect(existsSync(box.home.spawnMarker)).toBe(false);
  },
);

test('with the lock held, the hook refuses a spawn in time', async () => {
  const box = guarded();
  const session = await startSession({ env: box.env });
  const lock = tryLock(box.home.leasesLock);
  const argv = [ENTRY, '--client', 'claude', '--event', 'PreToolUse', '--match', 'spawn'];
  const { stdout } = await session.exec(argv, { input: JSON.stringify({ tool_name: 'Agent', tool_use_id: 't1' }) });
  lock.release();
  expect(stdout).toMatch(/"deny".*could not be counted/);
});
