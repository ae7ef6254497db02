// The supervisor's loop: check every unit, sleep, and read the config again.
import { ALL_CLIENTS } from '../clients/index.ts';
import { Alarm } from '../core/alarm.ts';
import { badInput, messageOf } from '../core/errors.ts';
import { SECOND_MS } from '../core/units.ts';
import { loadConfig, noticesOn, readConfig, rememberConfig } from '../store/config/load.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { lockOrRefuse } from '../store/lock.ts';
import { withoutRepeats } from '../store/log-file.ts';
import { realEffects } from './effects.ts';
import { despiteFailure, say } from './log.ts';
import { trimOutputLog } from './output-log.ts';
import { readStates } from './state.ts';
import { Supervisor } from './supervisor.ts';
import { requireTmux } from './tmux.ts';
import { unitsOf } from './unit.ts';

const GLANCE_MS = 2 * SECOND_MS;

/** Throws when the config names nothing to supervise, or tmux is missing. */
export async function loadSupervisedConfig(home: Home): Promise<Config> {
  const config = await loadConfig(home);
  if (unitsOf(config.supervise, home).length === 0) {
    throw badInput(
      `${home.config}: nothing to supervise; add an agent, such as supervise: { agents: { docs: { command: [${ALL_CLIENTS[0]?.command}] } } }`,
    );
  }
  await requireTmux(home);
  return config;
}

/** Supervises until `signal` is aborted. The units run on in tmux, and the next supervisor takes them over. */
export async function runSupervisor(home: Home, signal: AbortSignal): Promise<void> {
  let config = await loadSupervisedConfig(home);
  const lock = lockOrRefuse(
    home,
    home.supervisorLock,
    (pid) => `a supervisor is already running (PID ${pid}). See: mac-pressure supervise status`,
  );
  const supervisor = new Supervisor(
    realEffects(home, () => config),
    readStates(home),
  );
  const reportConfig = withoutRepeats(say);
  const reportCheck = withoutRepeats((fault) => say(`${fault} (trying again at the next check)`));
  say('Supervising. See them: mac-pressure supervise status. Watch one: mac-pressure supervise attach NAME');
  const alarm = new Alarm();
  signal.addEventListener('abort', () => alarm.ring());
  try {
    while (!signal.aborted) {
      const units = unitsOf(config.supervise, home);
      reportCheck(await supervisor.check(units, config.supervise).then(() => undefined, messageOf));
      for (const { name } of units) despiteFailure('trimming a log', () => trimOutputLog(home, name));
      const dueAt = performance.now() + config.supervise.checkEvery;
      while (!signal.aborted && dueAt - performance.now() > GLANCE_MS) {
        await alarm.sleep(GLANCE_MS);
        // A fault that lasts is reported by the next check.
        await supervisor.glance(units, config.supervise).catch(() => undefined);
      }
      if (!signal.aborted) await alarm.sleep(Math.max(0, dueAt - performance.now()));
      const reading = await readConfig(home);
      rememberConfig(home, reading);
      config = reading.config;
      reportConfig(noticesOn(reading).join(' '));
    }
  } finally {
    lock.release();
  }
  say('Supervision has ended, and what was running runs on. To end that too: mac-pressure supervise stop');
}
