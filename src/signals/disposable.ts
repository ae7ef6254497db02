// Which of the processes that an ended session left may be ended without asking. Knowing who started a process is not
// knowing that nobody wants it, so this is a closed list: test runs, searches, MCP and language servers, shells that only spin, and
// the helpers of these. Each needs positive evidence, and in doubt a process is wanted.

import { isClientsServer, type Os, onlyAnswers, type ProcessKind } from '../core/kinds.ts';
import { groupBy } from '../core/lists.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { MINUTE_MS, MiB } from '../core/units.ts';
import { findProgram, isStarter, isTestTask, PLAIN_FILTERS } from '../programs/catalogue.ts';
import { isAutomatedBrowser } from './groups.ts';
import { jobOf, mayBeStages, type WatchedProcess, withAncestors } from './observation.ts';

const isListedKind = (kind: ProcessKind): boolean => onlyAnswers(kind) || kind === 'mcp';
const TEST_HELPERS: ReadonlySet<ProcessKind> = new Set(['shell', 'build', 'test', 'other']);
/** One server may run many jobs for its agent. A small, young program that so many servers all run is only their polling. */
const POLLING = { servers: 8, ageMs: MINUTE_MS, bytes: 32 * MiB };
/** A shell that starts nothing and moves no data for this long, and still burns CPU, only spins. */
const SPINNING = { quietMs: MINUTE_MS, cores: 0.02 };

const ancestorsInSession = (watched: WatchedProcess): WatchedProcess[] =>
  withAncestors(watched).filter((above) => above !== watched && above.session === watched.session);

/**
 * Neither work that somebody waits for, nor worth ending: it leaves with the rest. A package manager that has started
 * none of `among`, where that is given, is at work itself, as `npm update` is.
 */
export function isPassive({ pid, kind, tool, name, zombie }: ProcessReading, among?: ProcessReading[]): boolean {
  if (zombie || kind === 'shell') return true;
  if (kind !== 'other') return false;
  return isStarter(tool) ? (among?.some(({ ppid }) => ppid === pid) ?? true) : !!findProgram(name)?.isPassive;
}

/** Work of its own, or a shell, which may have more to run, as in `sleep 600 && git push`. */
export const hasMoreToDo = (reading: ProcessReading, among: ProcessReading[]): boolean =>
  reading.kind === 'shell' || !isPassive(reading, among);

const isTaskRunner = ({ reading }: WatchedProcess): boolean => isTestTask(reading) && !reading.isScript;

const isServer = ({ reading }: WatchedProcess): boolean => isClientsServer(reading);

/** Not so one that waits or computes, nor one for which a script waits, having no other step under way. */
function onlySpins(shell: WatchedProcess, among: ProcessReading[], at: number): boolean {
  const { reading, cores, quietSince } = shell;
  if (reading.kind !== 'shell' || cores < SPINNING.cores || at - quietSince < SPINNING.quietMs) return false;
  const [parent] = ancestorsInSession(shell);
  const isAwaited =
    parent?.reading.isScript &&
    parent.cores < SPINNING.cores &&
    among.every(({ ppid, kind }) => ppid !== reading.ppid || kind === 'shell');
  return !reading.mayGoOn && !isAwaited;
}

/** Whether it is on the list by what it is, or as a helper of what started it. */
function isListed(watched: WatchedProcess, among: ProcessReading[], at: number): boolean {
  const { reading, standing } = watched;
  const { kind, detached, listens, zombie } = reading;
  // Tests open ports of their own, and so does a headless browser.
  if (standing === 'protected' || detached || (listens && kind !== 'test')) return false;
  if ((isListedKind(kind) && !isTestTask(reading)) || reading.servesClient) return true;
  if (onlySpins(watched, among, at)) return true;
  const starters = ancestorsInSession(watched).flatMap((above) =>
    isTestTask(above.reading) ? [] : above.reading.kind,
  );
  if (starters.includes('test')) return TEST_HELPERS.has(kind) || !!zombie;
  return ancestorsInSession(watched).some(isServer) && isPassive(reading, among);
}

/** An MCP server may run any command for its agent, such as `sleep 600 && git push`. A shell above a server only starts it. */
function shellsOfServers(left: WatchedProcess[]): Set<WatchedProcess> {
  const launchers = new Set(left.filter(isServer).flatMap(ancestorsInSession));
  const shells = left.filter(({ reading }) => reading.kind === 'shell' && !reading.zombie);
  return new Set(shells.filter((shell) => !launchers.has(shell) && ancestorsInSession(shell).some(isServer)));
}

function pollsOfServers(left: WatchedProcess[], at: number): Set<WatchedProcess> {
  const isCall = ({ reading, parent, bytes, standing }: WatchedProcess): boolean =>
    parent?.reading.kind === 'mcp' &&
    reading.kind === 'other' &&
    !(standing === 'protected' || reading.detached || reading.listens) &&
    at - reading.startedAt < POLLING.ageMs &&
    bytes < POLLING.bytes;
  const byName = groupBy(left.filter(isCall), ({ reading }) => reading.name);
  const isPolling = (like: WatchedProcess[]): boolean =>
    new Set(like.map(({ parent }) => parent)).size >= POLLING.servers;
  return new Set([...byName.values()].filter(isPolling).flat());
}

/** Of those that are not on the list: all but mere wrappers and filters. */
function isWanted(watched: WatchedProcess, among?: ProcessReading[]): boolean {
  const { reading, isKept } = watched;
  return !reading.zombie && (!(isPassive(reading, among) || isTaskRunner(watched)) || isKept || !!reading.detached);
}

/** Anything else behind a search might take the part of the results that it got for the whole, and keep that. */
const keepsNothing = (watched: WatchedProcess): boolean =>
  !!watched.reading.zombie || (PLAIN_FILTERS.has(watched.reading.name) && !isWanted(watched));

/** A stage whose environment is hidden has no session once it is orphaned. Unlike a daemon, it leads no group. */
const mayBeHiddenStage = ({ session, reading: { pid, pgid = pid } }: WatchedProcess): boolean =>
  !session && pgid !== pid;

/** A pipeline is one process group, but for a stage under `timeout` or `setsid`, which moves to a group of its own. */
function isPipedWithAny(watched: WatchedProcess, others: WatchedProcess[]): boolean {
  const line = [watched, ...ancestorsInSession(watched)];
  const isBeside = (other: WatchedProcess, stage: WatchedProcess): boolean =>
    (other.session === stage.session && jobOf(other) === jobOf(stage)) ||
    (stage.reading.kind !== 'shell' && mayBeStages(other, stage));
  return others.some((other) => !line.includes(other) && line.some((stage) => isBeside(other, stage)));
}

const isOfTest = (watched: WatchedProcess): boolean =>
  withAncestors(watched).some(({ reading }) => reading.kind === 'test');

/** A script is an unknown program: when its test or search is ended, it gives up, or goes on with a wrong answer. */
const isStepOfScript = (watched: WatchedProcess, listed: Set<WatchedProcess>): boolean =>
  withAncestors(watched).some(({ reading }) => onlyAnswers(reading.kind)) &&
  ancestorsInSession(watched).some((above) => above.reading.isScript && !listed.has(above));

/**
 * A Mac can hide the environment that ties a job to its session, and still show that of the job's helper. Only launchd
 * adopts orphans there, so an ancestor without a session is such a job.
 */
const helpsHiddenJob = (watched: WatchedProcess): boolean =>
  withAncestors(watched).some(
    ({ session, standing, reading }) =>
      !session &&
      standing === 'wanted' &&
      (!isPassive(reading) || (reading.kind === 'other' && reading.isScript)) &&
      !isListedKind(reading.kind),
  );

/** A browser or driver that no test started, and that waits for connections. A job may come back to it for each page. */
const isOnCall = (watched: WatchedProcess): boolean =>
  isAutomatedBrowser(watched) &&
  !!watched.reading.listens &&
  !ancestorsInSession(watched).some(({ reading }) => reading.kind === 'test');

/** `left` is what one ended session left. A listed process is still spared where wanted work may depend on it. */
function disposableOf(left: WatchedProcess[], hiddenStages: WatchedProcess[], os: Os, at: number): WatchedProcess[] {
  const readings = left.map(({ reading }) => reading);
  const commands = shellsOfServers(left);
  const polls = pollsOfServers(left, at);
  const listed = new Set(
    left.filter((watched) => polls.has(watched) || (!commands.has(watched) && isListed(watched, readings, at))),
  );
  const unlisted = left.filter((watched) => !listed.has(watched));
  const wanted = new Set(unlisted.filter((watched) => commands.has(watched) || isWanted(watched, readings)));
  const aboveWanted = new Set([...wanted].flatMap(ancestorsInSession));
  const needPipes = [...unlisted.filter((watched) => !keepsNothing(watched)), ...aboveWanted, ...hiddenStages];
  // Somebody means to read what passes through `tee`, or through a filter that is kept or fills a file.
  const isWantedFilter = (watched: WatchedProcess): boolean =>
    wanted.has(watched) && !hasMoreToDo(watched.reading, readings);
  const logKeepers = unlisted.filter(
    (one) => isWantedFilter(one) || (one.reading.name === 'tee' && !one.reading.zombie),
  );
  const hasJob = [...wanted].some(({ reading }) => reading.kind !== 'server' && reading.kind !== 'model');
  const isSpared = (watched: WatchedProcess): boolean =>
    (hasJob && withAncestors(watched).some(isOnCall)) ||
    aboveWanted.has(watched) ||
    ancestorsInSession(watched).some((above) => wanted.has(above)) ||
    isStepOfScript(watched, listed) ||
    (watched.reading.kind === 'search' && isPipedWithAny(watched, needPipes)) ||
    (isOfTest(watched) && isPipedWithAny(watched, logKeepers)) ||
    (os === 'darwin' && helpsHiddenJob(watched));
  const disposable = [...listed].filter((watched) => !isSpared(watched));
  // A task runner goes only with a real test below it.
  const aboveTests = disposable.filter(({ reading }) => reading.kind === 'test').flatMap(ancestorsInSession);
  const runners = aboveTests.filter((above) => isTaskRunner(above) && !isSpared(above));
  return [...new Set([...disposable, ...runners])];
}

/** Those of all processes that an ended session left, and that may be ended without asking. */
export function findDisposable(all: WatchedProcess[], os: Os, at: number): WatchedProcess[] {
  const left = all.filter(({ session }) => session?.ended);
  if (left.length === 0) return [];
  // An agent in a pipeline is a session of its own.
  const jobs = new Set(left.flatMap(({ reading }) => reading.pgid ?? []));
  const isAgentStage = ({ reading: { kind, pgid = 0 } }: WatchedProcess): boolean => kind === 'agent' && jobs.has(pgid);
  const hiddenStages = all.filter((watched) => mayBeHiddenStage(watched) || isAgentStage(watched));
  const bySession = groupBy(left, ({ session }) => session);
  return [...bySession.values()].flatMap((ofOneSession) => disposableOf(ofOneSession, hiddenStages, os, at));
}
