// The product's main job, from a strained machine to a light that is GREEN again.
import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { readMachineRoom } from '../../src/probe/machine-room.ts';
import { readProcess } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { tryLock } from '../../src/store/lock.ts';
import { litBy, needsEngine, useOnlyRules, verdictWhen } from './monitor.ts';
import { sandbox, startProcess, tempFolder } from './sandbox.ts';
import { startSession } from './stand-in-session.ts';
import { until } from './until.ts';

/** A test worker that holds this much memory, ignores TERM, and ends by itself. */
export function hoarder(mebibytes, title = undefined) {
  const script = join(tempFolder(), 'node_modules/.bin/vitest');
  const hold = `globalThis.held = Buffer.alloc(${mebibytes * MiB}, 1)`;
  writeAtomically(script, `process.on('SIGTERM', () => {}); ${hold}; setTimeout(() => {}, 150000)`);
  return [process.execPath, ...(title ? [`--title=${title}`] : []), script];
}

export const isRunning = (pid) => readProcess(pid)?.zombie === false;

/** The shipped alert on what ended sessions hold, with a short window and a bar that a test can afford to cross. */
export function leftoverRule(barMebibytes, installation = installedPath()) {
  const rules = readFileSync(join(installation, 'health.d/memory.conf'), 'utf8').split(/\n\s*\n/);
  const barPercent = ((100 * barMebibytes * MiB) / readMachineRoom().ramBytes).toFixed(4);
  return `${rules
    .find((rule) => /alarm: mac_pressure_leftover_memory$/m.test(rule))
    .replace(/(lookup: \w+) -\w+/, '$1 -2s')
    .replace(/every: .*/, 'every: 1s')
    .replace(/warn: (.*\\\n)*.*/, () => `warn: $this > ${barPercent}`)}\n`;
}

/** For a test that leaves large orphans: two at once would each see the other's. It may have to wait its turn. */
export const ORPHANS_TIMEOUT_MS = 360_000;

export async function takeTurnWithOrphans() {
  const path = join(tmpdir(), `mac-pressure-test-orphans-${process.getuid()}.lock`);
  const lock = await until('another test to finish with its orphans', () => tryLock(path), ORPHANS_TIMEOUT_MS);
  onTestFinished(() => lock.release());
}

/** `installation` is the folder that holds `bin/` and `hooks/`. */
export async function runMainJob(context, engine, installation = installedPath()) {
  needsEngine(context, engine);
  await takeTurnWithOrphans();
  const { home, env } = sandbox();
  const bin = join(installation, 'bin/mac-pressure');
  useOnlyRules(home.rules, leftoverRule(700, installation));
  startProcess(bin, ['start', '--engine', engine], { env });

  const [careless, agent] = [await startSession({ env }), await startSession({ env })];
  async function prompt() {
    const hook = [join(installation, 'hooks/mac-pressure-hook'), '--client', 'claude', '--event', 'UserPromptSubmit'];
    const payload = { session_id: agent.sessionId, hook_event_name: 'UserPromptSubmit', cwd: agent.cwd, prompt: 'go' };
    const { exitCode, stdout } = await agent.exec(hook, { input: JSON.stringify(payload) });
    expect(exitCode).toBe(0);
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  }
  expect(await verdictWhen(home, litBy('GREEN', engine))).toMatchObject({ source: 'live' });
  expect(await prompt()).toBe('');

  const pid = await careless.run(hoarder(900));
  await careless.end();
  const { reasons, culprits } = await verdictWhen(home, 'YELLOW');
  expect(reasons).toMatchObject([{ alert: 'mac_pressure_leftover_memory' }]);
  expect(culprits[0]).toMatchObject({ fix: { action: 'kill' }, processes: [{ pid }] });
  expect(await agent.exec([bin, '--quiet'])).toMatchObject({ exitCode: 1 });

  const warning = await prompt();
  expect(warning).toContain('YELLOW');
  const [, id] = /mac-pressure --kill (\w+)/.exec(warning);
  const stdout = expect.stringContaining('Ended 1 process and freed about');
  expect(await agent.exec([bin, '--kill', id])).toMatchObject({ exitCode: 0, stdout });
  expect(isRunning(pid)).toBe(false);

  expect(await verdictWhen(home, 'GREEN')).toMatchObject({ reasons: [], culprits: [] });
  expect(await prompt()).toContain('GREEN');
  expect(await prompt()).toBe('');
}
