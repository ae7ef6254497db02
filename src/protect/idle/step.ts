// Decides when to close an idle session. A process of its own chooses and closes it, so that the monitor never holds that code.

import { spawn } from 'node:child_process';
import { elapsedMs } from '../../core/cadence.ts';
import { EXIT } from '../../core/errors.ts';
import { isMemoryFull } from '../../core/heavy-work.ts';
import { isIdleFor } from '../../core/session.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { Tick } from '../../history/recorder.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';
import type { Step, Surroundings } from '../step.ts';

/** The alerts average over up to 30 s, so only after that do they show whether one closing was enough. */
const SETTLE_MS = 35 * SECOND_MS;
/** Each try starts Node on a machine that is short of memory. */
const RETRY_MS = 2 * MINUTE_MS;
const CLOSER_TIMEOUT_MS = 2 * MINUTE_MS;

/** Returns whether it closed a session, or in a dry run would have. */
type Closer = (home: Home, isDry: boolean) => Promise<boolean>;

const runCloser: Closer = (home, isDry) =>
  new Promise((resolve, reject) => {
    const args = [installedPath('dist/close-idle.cjs'), ...(isDry ? ['--dry-run'] : [])];
    const env = { ...process.env, MAC_PRESSURE_HOME: home.root };
    // Detached, so that a monitor which is stopped meanwhile leaves no session half closed and the person untold.
    spawn(process.execPath, args, { cwd: '/', env, stdio: 'ignore', detached: true, timeout: CLOSER_TIMEOUT_MS })
      .on('error', reject)
      .on('exit', (code, signal) => {
        if (code === 0 || code === EXIT.refused) resolve(code === 0);
        else reject(new Error(`closing an idle session ended with ${signal ?? `exit code ${code}`}`));
      })
      .unref();
  });

export function createIdleCloser({ home, getConfig, isOn, onFault }: Surroundings, closeOne = runCloser): Step {
  let isClosing = false;
  let latestAt = 0;
  let rest = { from: 0, ms: 0 };
  // A dry run frees nothing, so to go on would claim sessions that the first closing might have saved.
  let hasToldDry = false;

  async function close(isDry: boolean): Promise<void> {
    isClosing = true;
    const isDone = await closeOne(home, isDry).catch(onFault);
    if (isDone && isDry) hasToldDry = true;
    rest = { from: latestAt, ms: isDone ? SETTLE_MS : RETRY_MS };
    isClosing = false;
  }

  function onTick({ observation: { at, readings }, verdict }: Tick): void {
    latestAt = at;
    const { closeIdleAfter } = getConfig().protect;
    if (closeIdleAfter === undefined || !isMemoryFull(verdict)) {
      hasToldDry = false;
      return;
    }
    if (isClosing || elapsedMs(rest.from, at) < rest.ms || (hasToldDry && !isOn())) return;
    if (readings.sessions?.some((session) => isIdleFor(session, closeIdleAfter, at))) void close(!isOn());
  }

  return { onTick };
}
