// Plans the closing of a session or a supervised unit. We signal only the program itself and what is disposable, and leave
// its other commands to the client. So nothing ends that would have survived the person's own `/exit`.

import type { Client } from '../../clients/client.ts';
import { findClient } from '../../clients/index.ts';
import { isClientsServer } from '../../core/kinds.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { isKept, ownUid } from '../../process/facts.ts';
import { printsOn } from '../../process/nohup.ts';
import { Pipes } from '../../process/pipes.ts';
import { ProcessTree } from '../../process/tree.ts';
import { hasMoreToDo, isPassive } from '../../signals/disposable.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { Signals } from '../../signals/signals.ts';
import { branchesOf, type SessionTree, type Spared, treeWalker } from '../members.ts';
import type { Scan } from '../one-off-scan.ts';

export interface ClosePlan {
  /** Get TERM. The root comes first. */
  signalled: ProcessReading[];
  /** Clients that get KILL instead, since on TERM they would end something that is spared. */
  killedOutright: ProcessReading[];
  /** The other members, which are left to their client. */
  commands: ProcessReading[];
  /** The members that somebody may be waiting for, however quiet they are. */
  work: ProcessReading[];
  /** That work, without the test runs and searches, which can be run again. */
  wanted: ProcessReading[];
  spared: Spared[];
  /** Should be spared, but would die with a terminal or a pipe. */
  endangered: ProcessReading[];
}

/** The person may be typing in it, whatever its name. A `sleep` or `timeout` has only inherited the terminal. */
const isInteractive = (one: ProcessReading, { inputSources }: Scan): boolean =>
  inputSources.get(one.pid) === 'terminal' && hasMoreToDo(one, []);

const isWantedForItsInput = (one: ProcessReading, scan: Scan): boolean =>
  scan.inputSources.get(one.pid) === 'unread' || isInteractive(one, scan);

/** Each process as the monitor would judge it, such as disposable or not, if these clients had ended. */
export function standingsWithout(clients: ProcessReading[], scan: Scan): Map<number, WatchedProcess> {
  const processes = scan.processes
    .filter((one) => !clients.includes(one))
    .map((one) => (isWantedForItsInput(one, scan) ? { ...one, detached: true } : one));
  const os = process.platform === 'darwin' ? 'darwin' : 'linux';
  const machine = { os, cores: 1, ramBytes: 1, uid: ownUid() } as const;
  const observed = new Signals().observe({ v: 1, at: Date.now(), host: machine, processes, sessions: [] }, scan.kept);
  return new Map(observed.processes.map((watched) => [watched.reading.pid, watched]));
}

/** A client leaves the daemons that it starts itself running. */
const isService = ({ kind }: ProcessReading): boolean => kind === 'host' || kind === 'system';

/** On TERM a client ends its commands' groups, and may end all that is below it, `nohup` and `setsid` or not. */
function wouldEndSpared(root: ProcessReading, { members, spared }: SessionTree, { processes }: Scan): boolean {
  // What a start script runs beside the client is not the client's to end.
  const within = new ProcessTree(members).withDescendants(members.filter(({ kind }) => kind === 'agent'));
  const byPid = new Map(within.map((one) => [one.pid, one]));
  const groups = new Set(within.flatMap(({ pgid }) => (pgid === root.pgid ? [] : (pgid ?? []))));
  const isBelow = ({ process }: Spared): boolean => {
    const parent = byPid.get(process.ppid);
    return !!parent && !(parent.kind === 'agent' && isService(process));
  };
  const isInGroup = ({ pid, pgid = 0, zombie }: ProcessReading): boolean =>
    groups.has(pgid) && !members.some((one) => one.pid === pid) && !zombie;
  return spared.some(isBelow) || processes.some(isInGroup);
}

function findEndangered(
  root: ProcessReading,
  { members, spared }: SessionTree,
  scan: Scan,
  commandsEndWithIt: boolean,
): ProcessReading[] {
  const terminalOf = (pid: number): string | undefined => scan.terminals.get(pid)?.path;
  // A parent that came with the terminal and has no job control ends with its child, and so do the supervisor's shells.
  const endsWithRoot = ({ pid, ppid }: ProcessReading): boolean =>
    scan.terminals.get(pid)?.isHolder
      ? terminalOf(pid) === terminalOf(root.pid)
      : pid === root.ppid && pid === root.pgid && terminalOf(ppid) !== terminalOf(pid);
  const leaving = scan.processes.filter(endsWithRoot).concat(members);
  // The person's shell keeps its terminal open. Any other closes with the process that it was made for.
  const staying = leaving.some(({ pid }) => pid === root.ppid) ? undefined : terminalOf(root.ppid);
  const closing = new Set(members.map(({ pid }) => terminalOf(pid)).filter((path) => path !== staying));
  const hungUp = scan.processes.filter((one) => {
    const terminal = scan.terminals.get(one.pid);
    return terminal && closing.has(terminal.path) && !terminal.ignoresHangup && !one.zombie && !leaving.includes(one);
  });
  const cutOff = spared.filter(({ process }) => {
    const diesWithClient = isClientsServer(process) || (commandsEndWithIt && !isService(process));
    const isEditing =
      process.kind === 'editor' && !!terminalOf(root.pid) && terminalOf(process.pid) === terminalOf(root.pid);
    return (diesWithClient || isEditing) && members.some(({ pid }) => pid === process.ppid);
  });
  const interactive = [...members, ...spared.map(({ process }) => process)].filter((one) => isInteractive(one, scan));
  const keptRoot = isKept(scan.kept, root) ? [root] : [];
  // In `nohup job | tee log &` the job dies with its `tee`.
  const jobs = branchesOf(spared.filter((one) => !cutOff.includes(one)));
  const readers = new Pipes(members.filter((one) => one !== root && one.kind !== 'agent')).readersOf(jobs);
  // Under `setsid` a job is not hung up on, but its next line of output fails.
  const printing = jobs.filter((one) => hasMoreToDo(one, jobs) && printsOn(one.pid, [...closing]));
  return [
    ...new Set([
      ...keptRoot,
      ...hungUp,
      ...printing,
      ...interactive,
      ...readers,
      ...cutOff.map(({ process }) => process),
    ]),
  ];
}

/** Around a client, only the way down to it is the program. Whatever else a start script runs is work, but for a filter. */
function sideJobsOf(program: ProcessReading[], clients: ProcessReading[], members: ProcessReading[]): ProcessReading[] {
  if (clients.length === 0) return [];
  const tree = new ProcessTree(members);
  const chain = new Set(clients.flatMap((client) => [client, ...tree.ancestorsOf(client)]));
  return program.filter((one) => !chain.has(one) && hasMoreToDo(one, members));
}

export function planClose(root: ProcessReading, scan: Scan): ClosePlan {
  const { terminals, sessions } = scan;
  const tree = treeWalker(scan)(root);
  const { members } = tree;
  const isBeside = ({ pid, pgid }: ProcessReading): boolean =>
    pgid === root.pgid || (terminals.has(pid) && terminals.get(pid)?.path === terminals.get(root.pid)?.path);
  const clientOf = (one: ProcessReading): Client | undefined =>
    findClient(sessions.find(({ pid, thread }) => pid === one.pid && !thread)?.client);
  const isStartedByAgent = ({ owner }: ProcessReading): boolean => members.some(({ pid }) => pid === owner);
  // The program itself: a service with its workers, or a client with its launcher and the script around that.
  const isProgram = (one: ProcessReading): boolean => {
    if (one.kind === 'agent') return !isStartedByAgent(one) || !clientOf(one);
    // One that may be under `nohup` is left to the terminal's hang-up. Not a server, which would take that for a reload.
    return !isStartedByAgent(one) && (one.kind === 'server' || !terminals.get(one.pid)?.mayBeUnderNohup);
  };
  const program = members.filter((one) => one === root || (isBeside(one) && isProgram(one)));
  const clients = program.filter(({ kind }) => kind === 'agent');
  const rest = members.filter((one) => !program.includes(one));

  const standings = standingsWithout(clients, scan);
  const isDisposable = ({ pid }: ProcessReading): boolean => standings.get(pid)?.standing === 'disposable';
  const isOfServer = ({ pid }: ProcessReading): boolean =>
    withAncestors(standings.get(pid) as WatchedProcess).some(({ reading }) => isClientsServer(reading));
  const servesClient = (one: ProcessReading): boolean => isDisposable(one) && isOfServer(one);
  // One that its client does not feed may be the launcher's job.
  const isClientsShell = (one: ProcessReading): boolean =>
    isBeside(one) && scan.inputSources.get(one.pid) !== 'elsewhere' && !isOfServer(one);
  // A command's shell has more to run, as in `sleep 600 && git push`. A `sleep` or a `cat` alone has not.
  const isIdle = (one: ProcessReading): boolean =>
    isPassive(one, members) && (one.kind !== 'shell' || isClientsShell(one)) && !isWantedForItsInput(one, scan);
  const work = rest.filter((one) => !servesClient(one) && !isIdle(one));
  const wrapsDisposable = (one: ProcessReading): boolean =>
    isPassive(one, members) && work.some((other) => other.pgid === one.pgid && isDisposable(other));
  const wanted = work.filter((one) => !isDisposable(one) && !wrapsDisposable(one));

  const feedsNothing = wanted.length === 0 && tree.spared.length === 0;
  const swept = rest.filter((one) => isDisposable(one) || (feedsNothing && isIdle(one) && isBeside(one)));
  const commandsEndWithIt = clients.some((one) => clientOf(one)?.processes.commandsEndWithIt);
  const endangered = findEndangered(root, tree, scan, commandsEndWithIt).filter((one) => !isDisposable(one));
  const spared = tree.spared.filter(({ process }) => !endangered.includes(process));
  // They would die with the unit's terminal. So once it is to end all the same, they get TERM and their time to save.
  const sideJobs = sideJobsOf(program, clients, members);
  return {
    signalled: [...program, ...swept],
    killedOutright: wouldEndSpared(root, tree, scan) ? clients : [],
    commands: rest.filter((one) => !swept.includes(one)),
    work: [...work, ...sideJobs],
    wanted: [...wanted, ...sideJobs],
    spared,
    endangered,
  };
}
