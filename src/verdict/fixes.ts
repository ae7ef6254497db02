// Chooses the fix for a group of processes.

import { askPerson, type Fix, isKill, makeFix } from '../core/fix.ts';
import type { ProcessKind } from '../core/kinds.ts';
import { largest } from '../core/lists.ts';
import { type Activity, IDLE_AFTER_MS, isIdleFor } from '../core/session.ts';
import { DATA_SERVERS, findProgram, onlyBuilds } from '../programs/catalogue.ts';
import { isPassive } from '../signals/disposable.ts';
import { CROWD, type Group, hasKind, isBuildOrTest, isStartedAgent, leadersOf } from '../signals/groups.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import { mayEnd } from '../signals/who-may-end-what.ts';
import { sessionsOf } from './wording.ts';

export const WAIT = makeFix('wait', 'mac-pressure wait');
const KILL_SEARCH: Fix = { action: 'kill', text: 'end it, and do not run the same search again' };
/** Size and speed do not show what a living session's command is worth. Only who started it knows. */
const KILL_COMMAND: Fix = { action: 'kill', text: 'end it, unless needed work would be lost with it' };
const KILL_SERVER: Fix = { action: 'kill', text: 'end it, unless it holds needed data, and find out why it grew' };
const KILL_ORPHANS: Fix = { action: 'kill', text: 'end it: with the runner gone, nobody gets the results' };
const STOP_SERVERS = askPerson('stop these servers, unless one is still needed');
const SCOPE_SERVER = makeFix('change-setting', 'mac-pressure sessions');
const STOP_RUNNER: Fix = {
  action: 'change-setting',
  text: 'switch off the status line or hook that keeps starting it, or point that at an installed program',
};

/** A server explodes when it has gained this share of its size within minutes. */
const EXPLODING_SHARE = 0.25;

/** These hold other people's work, so each step says what goes with it. */
const PERSONS_STEP: Partial<Record<ProcessKind, string>> = {
  browser: 'close tabs that hold no unsaved work',
  editor: 'save work and close windows, which ends their terminals and agents',
  terminal: 'close tabs in which nothing runs; a restart ends all that runs in it',
  vm: 'stop the VM if nothing in it is needed, containers included',
  model: 'unload the model once nothing uses it, or use a smaller one',
  server: 'stop the server if it is not needed, which loses what it has not saved',
  app: 'save work, then quit or restart the app',
  agent: 'quit or restart that agent once it is idle',
  host: 'restart it once none of the sessions that it serves is working',
  system: 'save work and reboot if it goes on',
};

/** Whether closing the session may be advised: it is idle, and runs no build, test or agent. */
export function isWorthClosing(
  session: Activity & { pid: number },
  now: number,
  members: Pick<WatchedProcess, 'reading' | 'isSession'>[],
): boolean {
  const isAtWork = members.some((one) => isBuildOrTest(one) || isStartedAgent(one, session.pid));
  return !isAtWork && isIdleFor(session, IDLE_AFTER_MS, now);
}

export const closeCommand = (pids: number[]): string => `mac-pressure sessions close ${pids.join(' ')}`;

export function closeSessions(members: WatchedProcess[], then = ''): Fix {
  const pids = sessionsOf(members).map(({ pid }) => pid);
  const rest = `${pids.length > 1 ? 'them' : 'the session'}, which can be resumed${then}`;
  return {
    action: 'close-session',
    text: `the person closes ${rest}`,
    personText: `close ${rest}`,
    command: closeCommand(pids),
  };
}

/** Whether the trouble is how many processes the group has, and not any one of them. */
export const isCrowd = ({ members }: Group): boolean => leadersOf(members).length >= CROWD;

/** Nobody is waiting for it. */
export const isUnwanted = ({ role }: Group): boolean => role === 'leftover' || role === 'orphan';

const living = ({ members }: Group): WatchedProcess[] => members.filter(({ reading }) => !reading.zombie);

/** Whatever its fix, `--kill` takes a group that the person may end. Of a session's work, it takes all but the agents. */
export function withConsent(fix: Fix, group: Group): Fix {
  const isEndable = ({ standing }: WatchedProcess): boolean => mayEnd(standing, 'person') !== 'no';
  const members = living(group);
  const isTaken = members.some(isEndable) && (group.role === 'work' || members.every(isEndable));
  return isTaken && !isKill(fix) && !group.isNamesakes ? { ...fix, killWithConsent: true } : fix;
}

/** `command` ends a fan-out's excess, which is one whole run or the younger half of several. */
export function reduceFanOut(fix: Fix, isOneRun: boolean, command: string): Fix {
  const text = isOneRun
    ? 'if it is safe to repeat, end this run, and start it again with fewer workers'
    : 'if they are safe to repeat, end the younger half, and run those again after the rest';
  const personText = `tell that session to run less at once, or end ${isOneRun ? 'this run' : 'the younger half'}`;
  return { ...fix, text, personText, command };
}

/** With nothing but wrappers and filters. A job that merely runs a search is no search. */
export const isSearch = (group: Group): boolean =>
  hasKind(group, 'search') && group.members.every(({ reading }) => reading.kind === 'search' || isPassive(reading));

/** An unknown binary that listens may be a database, and a build daemon may be building for a living session. */
export function isDevServer({ members }: Group): boolean {
  const { tool, name } = (leadersOf(members)[0] as WatchedProcess).reading;
  return tool ? !onlyBuilds(tool) : ![undefined, 'java'].includes(findProgram(name)?.runtime);
}

/** A living session's server that can simply be started again: it holds no data, and was not meant to run on. */
export function isExplodingServer(group: Group): boolean {
  const { role, members, usage } = group;
  const isReplaceable = ({ standing, reading }: WatchedProcess): boolean =>
    standing === 'command' && !reading.detached && reading.kind !== 'model' && !DATA_SERVERS.has(reading.tool ?? '');
  return (
    role === 'foreign' &&
    sessionsOf(members).length === 1 &&
    leadersOf(members).every(({ reading }) => reading.kind === 'server') &&
    isDevServer(group) &&
    living(group).every(isReplaceable) &&
    usage.bytes - usage.minutesAgoBytes > EXPLODING_SHARE * usage.bytes
  );
}

export const waitFor = (group: Group): Fix => withConsent(WAIT, group);

/**
 * The step that ends or shrinks a group. `isRunaway`: the group is the cause by itself, and will not end by itself.
 * Only then is a living session's work killed.
 */
export const fixFor = (group: Group, isRunaway: boolean): Fix => withConsent(stepFor(group, isRunaway), group);

function stepFor(group: Group, isRunaway: boolean): Fix {
  const { role, members } = group;
  if (role === 'session') return closeSessions(members);
  if (isRunaway && isExplodingServer(group)) return KILL_SERVER;
  if (group.isServers) return STOP_SERVERS;
  if (role === 'foreign') {
    const { kind } = (largest(members, ({ bytes }) => bytes) as WatchedProcess).reading;
    const step = PERSONS_STEP[kind];
    return step ? askPerson(step) : makeFix('ask-person');
  }
  if ((isUnwanted(group) || isRunaway) && living(group).every(({ standing }) => mayEnd(standing, 'owner') === 'yes')) {
    // Its own agent may end it, but whoever asked for `nohup` meant it to run on.
    if (members.some(({ reading }) => reading.detached)) return makeFix('ask-person');
    if (role === 'orphan') return KILL_ORPHANS;
    if (isSearch(group)) return KILL_SEARCH;
    return role === 'leftover' ? makeFix('kill') : KILL_COMMAND;
  }
  if (role === 'mcp') return fixForMcp(group);
  if (role === 'runner' && isCrowd(group)) return STOP_RUNNER;
  const agents = members.filter(({ isSession }) => isSession);
  return members.length >= CROWD || agents.length > 1 ? makeFix('reduce-fanout') : WAIT;
}

function fixForMcp(group: Group): Fix {
  const [session, ...others] = sessionsOf(group.members);
  const isHoarded = others.length === 0 && !session?.isHosted && isCrowd(group);
  return isHoarded
    ? closeSessions(group.members, '; then switch that MCP server off unless it is needed')
    : SCOPE_SERVER;
}
