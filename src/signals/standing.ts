// To know who started a process is not to know that nobody wants it. So what is disposable is a closed list.
import { groupBy } from '../core/lists.ts';
import type { Machine, ProcessKind, ProcessReading } from '../core/snapshot.ts';
import { MINUTE_MS, MiB } from '../core/units.ts';
import { STARTERS } from '../programs/starters.ts';
import { PROTECTED_KINDS, type Standing } from '../verdict/permission.ts';
import type { WatchedProcess } from './observation.ts';
import { jobOf, lineOf } from './process-tracker.ts';

/** Wrappers and filters. They are neither work that somebody waits for, nor worth ending: they leave with the rest. */
const PASSIVE = new Set(
  'timeout gtimeout time caffeinate bwrap sleep cat head tail tee wc sort uniq cut tr sed awk'.split(' '),
);
const LISTED_KINDS: ReadonlySet<ProcessKind> = new Set(['test', 'search', 'mcp']);
const TEST_HELPERS: ReadonlySet<ProcessKind> = new Set(['shell', 'build', 'other']);
/** An MCP server may start a long job for its agent. Only its small, passing calls are mere helpers. */
const MCP_HELPER = { ageMs: MINUTE_MS, bytes: 32 * MiB };
/** A shell that starts nothing and moves no data for this long, and still burns CPU, only spins. */
const SPINNING = { quietMs: MINUTE_MS, cores: 0.02 };
/** To end what runs one of these would hang it up. */
const INHABITANTS: ReadonlySet<ProcessKind> = new Set(['agent', 'host', 'terminal', 'editor']);

const ancestorsOf = (watched: WatchedProcess): WatchedProcess[] =>
  lineOf(watched).filter((above) => above !== watched && above.session === watched.session);

function baseStanding({ reading, isKept, session }: WatchedProcess, uid: number): Standing {
  if (PROTECTED_KINDS.has(reading.kind) || reading.uid !== uid || isKept) return 'protected';
  return session && !session.ended ? 'command' : 'wanted';
}

export const isPassive = ({ kind, tool, name, zombie }: ProcessReading): boolean =>
  !!zombie || kind === 'shell' || (kind === 'other' && (STARTERS.has(tool) || PASSIVE.has(name)));

/** Whether it is on the list by what it is, or as a helper of what started it. */
function isListed(watched: WatchedProcess, at: number): boolean {
  const { reading, standing, cores, bytes, quietSince } = watched;
  const { kind, detached, listens, zombie } = reading;
  // Tests open ports of their own, and so does a headless browser.
  if (standing === 'protected' || detached || (listens && kind !== 'test')) return false;
  if (LISTED_KINDS.has(kind)) return true;
  if (kind === 'shell' && cores >= SPINNING.cores && at - quietSince >= SPINNING.quietMs) return true;
  const ancestors = ancestorsOf(watched);
  const starters = ancestors.map((above) => above.reading.kind);
  if (starters.includes('test')) return TEST_HELPERS.has(kind) || !!zombie;
  // A script's steps are each short, so a call is as old as the script.
  const call = ancestors[starters.indexOf('mcp') - 1] ?? watched;
  const isPassing = kind === 'other' && at - call.reading.startedAt < MCP_HELPER.ageMs && bytes < MCP_HELPER.bytes;
  return starters.includes('mcp') && (isPassive(reading) || isPassing);
}

/** Of what one ended session left. Nothing above or below wanted work is disposable, nor a search that may feed it. */
function findDisposable(left: WatchedProcess[], at: number): WatchedProcess[] {
  const listed = new Set(left.filter((watched) => isListed(watched, at)));
  const isWanted = (watched: WatchedProcess): boolean =>
    !listed.has(watched) &&
    !watched.reading.zombie &&
    (!isPassive(watched.reading) || watched.isKept || !!watched.reading.detached);
  const wanted = new Set(left.filter(isWanted));
  const wrappers = new Set([...wanted].flatMap(ancestorsOf));
  const pipelines = new Set([...wanted].map(jobOf));
  // Behind a search, `tee` or a loop would take the part that it got for the whole.
  const readers = left.filter(
    (one) => !listed.has(one) && (one.reading.kind === 'shell' || one.reading.name === 'tee'),
  );
  const feedsWork = (search: WatchedProcess): boolean =>
    pipelines.has(jobOf(search)) ||
    readers.some((reader) => jobOf(reader) === jobOf(search) && !lineOf(search).includes(reader));
  // A script is an unknown program: when its test or search is ended, it gives up, or goes on with a wrong answer.
  const isStepOfScript = (watched: WatchedProcess): boolean =>
    lineOf(watched).some(({ reading }) => reading.kind === 'test' || reading.kind === 'search') &&
    ancestorsOf(watched).some((above) => above.reading.isScript && !listed.has(above));
  return [...listed].filter(
    (watched) =>
      !wrappers.has(watched) &&
      !isStepOfScript(watched) &&
      !ancestorsOf(watched).some((above) => wanted.has(above)) &&
      !(watched.reading.kind === 'search' && feedsWork(watched)),
  );
}

/** A Mac can hide a job's marks and show its helper's. Only launchd adopts there, so what is above did start it. */
const helpsHiddenJob = (watched: WatchedProcess): boolean =>
  lineOf(watched).some(
    ({ session, standing, reading }) =>
      !session && standing === 'wanted' && !isPassive(reading) && !LISTED_KINDS.has(reading.kind),
  );

/** Gives each process its row in the table of who may end what. */
export function assignStandings(processes: WatchedProcess[], { os, uid }: Machine, at: number): void {
  for (const watched of processes) watched.standing = baseStanding(watched, uid);
  for (const inhabitant of processes.filter(({ reading }) => INHABITANTS.has(reading.kind) && !reading.zombie)) {
    for (const above of lineOf(inhabitant)) if (above.standing === 'wanted') above.standing = 'protected';
  }
  const left = processes.filter(({ session }) => session?.ended);
  for (const ofOneSession of groupBy(left, ({ session }) => session).values()) {
    for (const watched of findDisposable(ofOneSession, at)) {
      if (os !== 'darwin' || !helpsHiddenJob(watched)) watched.standing = 'disposable';
    }
  }
}
