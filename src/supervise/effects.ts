import { admitAgent } from '../admission/admit-agent.ts';
import { recognise } from '../clients/recognise.ts';
import { messageOf } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import { formatClock, MiB } from '../core/units.ts';
import { sendNotification } from '../notify/send.ts';
import { lifeOf } from '../process/identity.ts';
import { lastThreadOf } from '../sessions/continuity/pick-up.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { appendJsonLine } from '../store/log-file.ts';
import { lastHeartbeatAt } from './heartbeat.ts';
import { commandIn } from './holder.ts';
import { launch } from './launch.ts';
import { outputLogs } from './output-log.ts';
import { promptFor } from './recovery-prompt.ts';
import { writeStates } from './state.ts';
import { endUnit, lossFrom } from './stop.ts';
import type { Happening, World } from './supervisor.ts';
import { isPaused, takeResume } from './switches.ts';
import { findEndedPane, findPane, type Pane } from './tmux.ts';

const MAX_CRASH_LOG_BYTES = 4 * MiB;

export const say = (text: string): void => console.log(`${formatClock(Date.now())} ${printable(text, 10_000)}`);

/** A full disk must not keep an agent down, or a hung one up. */
export function despiteFailure(what: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    say(`${what} failed: ${messageOf(error)}`);
  }
}

export function logHappening(home: Home, name: string, event: Happening, text: string): void {
  const line = { v: 1, at: Date.now(), name, event, text, log: outputLogs(home, name)[0] };
  despiteFailure('writing the crash log', () => appendJsonLine(home.crashLog, line, MAX_CRASH_LOG_BYTES));
}

function exitText(pane: Pane | undefined): string {
  if (!pane) return 'it ended along with its tmux pane (a stop, a logout or a reboot)';
  if (pane.signal) return `it was killed by signal ${pane.signal}`;
  return pane.exitCode ? `it exited with code ${pane.exitCode}` : 'it exited';
}

/** The real machine, as the supervisor sees it. */
export function realWorld(home: Home, getConfig: () => Config): World {
  return {
    now: Date.now,
    verdict: () => readEffectiveVerdict(home),
    isPaused: (name) => isPaused(home, name),
    takeResume: (name) => takeResume(home, name),
    // What cannot be seen from here is not known to be dead.
    isAlive: (instanceId) => lifeOf(instanceId) !== 'gone',
    exitOf: (name) => findEndedPane(home, name).then(exitText, () => 'it exited'),
    async findRunning(name) {
      const pane = await findPane(home, name).catch(() => undefined);
      return pane && !pane.isDead ? commandIn(home, name, pane.pid) : undefined;
    },
    lastHeartbeatAt,
    admit: ({ name }) => admitAgent(home, getConfig(), name),
    async start(unit, down) {
      const wantsThread = !!down && getConfig().continuity.enabled;
      // A thread goes only to the client that it came from. Behind a script, only the hook knows which one runs.
      const { client } = recognise({ executable: unit.command[0] ?? '', argv: unit.command });
      const isInPrompt = wantsThread && client && unit.agent?.promptVia !== 'argument';
      const thread = isInPrompt ? lastThreadOf(home, unit.name, client) : undefined;
      return launch(home, unit, promptFor(unit, down, thread, Date.now()), wantsThread && !isInPrompt);
    },
    lossFrom: (unit, instanceId, reason) => lossFrom(home, unit, instanceId, reason),
    stop: (name, instanceId) => endUnit(home, name, instanceId, getConfig().supervise.stopGrace),
    save: (states) => despiteFailure('saving the state', () => writeStates(home, states)),
    report(name, event, text) {
      const isStart = event === 'started' || event === 'restarted' || event === 'adopted';
      say(`${name}: ${isStart ? `${event} ` : ''}${text}`);
      logHappening(home, name, event, text);
      if (event === 'held')
        void sendNotification(getConfig(), `mac-pressure: ${name} is left running`, `It is ${text}.`);
      if (event !== 'gave-up') return;
      const body = `The supervisor ${text}. To retry: mac-pressure supervise resume ${name}`;
      void sendNotification(getConfig(), `mac-pressure: ${name} keeps failing`, body);
    },
  };
}
