// What the supervisor's decisions read and do on the real machine.

import { admitAgent } from '../admission/admit-agent.ts';
import { recognise } from '../clients/recognise.ts';
import { once } from '../core/once.ts';
import type { Verdict } from '../core/verdict.ts';
import { sendNotification } from '../notify/send.ts';
import { titled } from '../notify/wording.ts';
import { lifeOf } from '../process/identity.ts';
import type { CloseResult } from '../sessions/close/execute.ts';
import { lastThreadOf } from '../sessions/continuity/pick-up.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { commandIn, findEnding, hasLostPane } from './holder.ts';
import { launch } from './launch.ts';
import { closeEmptyPanes, vacatePane } from './left-in-pane.ts';
import { despiteFailure, logUnitEvent, say, type UnitEvent } from './log.ts';
import { lastMessageAt, messageMarks, promptFor } from './recovery-prompt.ts';
import { type Outage, type States, type TurnNote, writeStates } from './state.ts';
import { endUnit } from './stop.ts';
import { isAtRest, lossFrom, planStop } from './stop-plan.ts';
import { againHint, isPaused, resumeCommand, takeResume } from './switches.ts';
import { type Ending, findPane } from './tmux.ts';
import { hasFinished, lastStepIn, noteTurn } from './turn.ts';
import { lastHeartbeatAt, type Unit } from './unit.ts';

/** What one scan of the processes says about a unit that runs. */
export interface Look {
  /** Its client has ended its turn, or waits for the person's answer. */
  isAtRest(): Promise<boolean>;
  /** Brings the note up to date. */
  noteTurn(note: TurnNote | undefined, at: number): Promise<TurnNote | undefined>;
  /** What would be lost if it were ended for this reason, in words. */
  lossFrom(reason: 'hung' | 'shed'): Promise<string | undefined>;
}

/** All that the supervisor reads and does. */
export interface Effects {
  now(): number;
  verdict(): Verdict;
  isPaused(name: string): boolean;
  /** True once after each `supervise resume`. */
  takeResume(name: string): boolean;
  isAlive(instanceId: string): boolean;
  hasLostPane(name: string): boolean;
  /** How its process ended. */
  exitOf(name: string): Promise<{ text: string; isSuccess: boolean }>;
  /** Scans at the first question. */
  look(unit: Unit, instanceId: string): Look;
  lastStepIn: typeof lastStepIn;
  /** Needs no living process. */
  hasFinished(note: TurnNote): boolean;
  /** 0 when none is pending. */
  lastMessageAt(unit: Unit): number;
  messageMarks(unit: Unit): string[];
  /** Throws when tmux does not answer. */
  closeEmptyPanes(): Promise<void>;
  /** Frees its pane for a start. Returns what it has left running, if a start would repeat that. */
  vacate(unit: Unit): Promise<string | undefined>;
  /** The instance id of a process that an earlier supervisor started, and that still runs. */
  findRunning(name: string): Promise<string | undefined>;
  /** 0 when there has been none. */
  lastHeartbeatAt(unit: Unit): number;
  /** Why not yet, or nothing once admitted. */
  admit(unit: Unit): Promise<string | undefined>;
  /** Returns the instance id of its process, unless that has already ended. */
  start(unit: Unit, down: Outage | undefined): Promise<string | undefined>;
  /** Ends the process as `sessions close` would. If it has died, ends the disposable processes that it left. */
  stop(name: string, instanceId: string): Promise<CloseResult>;
  save(states: States): void;
  report(name: string, event: UnitEvent, text: string): void;
}

function exitText(ending: Ending | undefined): string {
  if (!ending) return 'it ended along with its tmux pane (a stop, a logout or a reboot)';
  if (ending.signal) return `it was killed by signal ${ending.signal}`;
  return ending.exitCode ? `it exited with code ${ending.exitCode}` : 'it exited';
}

const clientOf = ({ command }: Unit) => recognise({ executable: command[0] ?? '', argv: command }).client;

function start(home: Home, config: Config, unit: Unit, down: Outage | undefined): Promise<string | undefined> {
  const wantsThread = !!down && config.continuity.enabled;
  // A thread goes only to the client that it came from. Behind a script, only the hook knows which one runs.
  const client = clientOf(unit);
  const isInPrompt = wantsThread && client && unit.agent?.promptVia !== 'argument';
  const thread = isInPrompt ? lastThreadOf(home, unit.name, client) : undefined;
  return launch(home, unit, promptFor(unit, down, thread, Date.now()), wantsThread && !isInPrompt);
}

function report(home: Home, config: Config, name: string, event: UnitEvent, text: string): void {
  const isStart = event === 'started' || event === 'restarted' || event === 'adopted';
  say(`${name}: ${isStart ? `${event} ` : ''}${text}`);
  logUnitEvent(home, name, event, text);
  const notify = (title: string, body: string): void => void sendNotification(config, titled(`${name} ${title}`), body);
  if (event === 'held') notify('is left as it is', `It is ${text}.`);
  if (event === 'finished') notify('has finished', againHint(name));
  if (event === 'gave-up') notify('keeps failing', `The supervisor ${text}. To retry: ${resumeCommand(name)}`);
}

export function realEffects(home: Home, getConfig: () => Config): Effects {
  return {
    now: Date.now,
    verdict: () => readEffectiveVerdict(home),
    isPaused: (name) => isPaused(home, name),
    takeResume: (name) => takeResume(home, name),
    // What cannot be seen from here is not known to be dead.
    isAlive: (instanceId) => lifeOf(instanceId) !== 'gone',
    hasLostPane: (name) => hasLostPane(home, name),
    async exitOf(name) {
      const ending = await findEnding(home, name);
      return { text: exitText(ending), isSuccess: ending?.exitCode === '0' };
    },
    look(unit, instanceId) {
      const plan = once(() => planStop(home, instanceId));
      return {
        isAtRest: async () => isAtRest(await plan()),
        noteTurn: async (note, at) => noteTurn(await plan(), note, at),
        lossFrom: (reason) => lossFrom(home, unit, plan, reason),
      };
    },
    closeEmptyPanes: () => closeEmptyPanes(home),
    vacate: (unit) => vacatePane(home, unit.name, !!clientOf(unit)),
    lastStepIn,
    hasFinished: (note) => hasFinished(note, Date.now()),
    lastMessageAt,
    messageMarks,
    async findRunning(name) {
      const pane = await findPane(home, name).catch(() => undefined);
      return pane && !pane.isDead ? commandIn(home, name, pane.pid) : undefined;
    },
    lastHeartbeatAt,
    admit: ({ name }) => admitAgent(home, getConfig(), name),
    start: (unit, down) => start(home, getConfig(), unit, down),
    stop: (name, instanceId) => endUnit(home, name, instanceId, getConfig().supervise.stopGrace),
    save: (states) => despiteFailure('saving the state', () => writeStates(home, states)),
    report: (name, event, text) => report(home, getConfig(), name, event, text),
  };
}
