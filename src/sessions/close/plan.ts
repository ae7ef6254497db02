// What goes when a session or a supervised unit leaves. Which of its commands end is the client's own doing: we signal
// the program itself and what is disposable, so nothing ends that leaving would not have ended.

import type { ProcessReading } from '../../core/snapshot.ts';
import { isPassive } from '../../signals/disposable.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { Signals } from '../../signals/signals.ts';
import { isKept } from '../../store/light/silences.ts';
import { type Machine, type Spared, type Tree, treeWalker } from '../tree.ts';

export interface Leaving {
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

/** Each process as it would stand if these clients had ended. */
export function standingsWithout(clients: ProcessReading[], machine: Machine): Map<number, WatchedProcess> {
  // Its setting shows an MCP server before its age does.
  const servers = new Set(machine.details.flatMap(({ mcpServers }) => mcpServers.map(({ pid }) => pid)));
  const processes = machine.processes
    .filter((one) => !clients.includes(one))
    .map((one): ProcessReading => (servers.has(one.pid) ? { ...one, kind: 'mcp' } : one));
  const host = { os: 'linux', cores: 1, ramBytes: 1, uid: process.geteuid?.() ?? -1 } as const;
  const observed = new Signals().observe({ v: 1, at: Date.now(), host, processes, sessions: [] }, machine.kept);
  return new Map(observed.processes.map((watched) => [watched.reading.pid, watched]));
}

/** A client leaves the daemons that it starts itself running. */
const isService = ({ kind }: ProcessReading): boolean => kind === 'host' || kind === 'system';

/** On TERM, Claude Code ends all that is below it, `nohup` and `setsid` or not, and each client its commands' groups. */
function wouldEndSpared(root: ProcessReading, { members, spared }: Tree, { processes }: Machine): boolean {
  const byPid = new Map(members.map((one) => [one.pid, one]));
  const groups = new Set(members.flatMap(({ pgid }) => (pgid === root.pgid ? [] : (pgid ?? []))));
  const isBelow = ({ process }: Spared): boolean => {
    const parent = byPid.get(process.ppid);
    return !!parent && !(parent.kind === 'agent' && isService(process));
  };
  const isInGroup = ({ pid, pgid = 0, zombie }: ProcessReading): boolean =>
    groups.has(pgid) && !byPid.has(pid) && !zombie;
  return spared.some(isBelow) || processes.some(isInGroup);
}

function findEndangered(
  root: ProcessReading,
  { members, spared }: Tree,
  machine: Machine,
  isCodex: boolean,
): ProcessReading[] {
  const terminalOf = (pid: number): string | undefined => machine.terminals.get(pid)?.path;
  // A parent that came with the terminal and has no job control, such as the supervisor's shell, ends with its child.
  const leaving = machine.processes
    .filter(({ pid, ppid }) => pid === root.ppid && pid === root.pgid && terminalOf(ppid) !== terminalOf(pid))
    .concat(members);
  // The person's shell keeps its terminal open. Any other closes with the process that it was made for.
  const staying = leaving.some(({ pid }) => pid === root.ppid) ? undefined : terminalOf(root.ppid);
  const closing = new Set(members.map(({ pid }) => terminalOf(pid)).filter((path) => path !== staying));
  const hungUp = machine.processes.filter((one) => {
    const terminal = machine.terminals.get(one.pid);
    return terminal && closing.has(terminal.path) && !terminal.ignoresHangup && !one.zombie && !leaving.includes(one);
  });
  const cutOff = spared.filter(({ process }) => {
    // Codex reads its commands' output through pipes, and has the kernel signal them when it ends.
    const isOnPipes = process.kind === 'mcp' || (isCodex && !isService(process));
    const isEditing =
      process.kind === 'editor' && !!terminalOf(root.pid) && terminalOf(process.pid) === terminalOf(root.pid);
    return (isOnPipes || isEditing) && members.some(({ pid }) => pid === process.ppid);
  });
  const keptRoot = isKept(machine.kept, root) ? [root] : [];
  return [...new Set([...keptRoot, ...hungUp, ...cutOff.map(({ process }) => process)])];
}

export function planLeaving(root: ProcessReading, machine: Machine): Leaving {
  const { terminals, sessions } = machine;
  const tree = treeWalker(machine)(root);
  const { members } = tree;
  const isBeside = ({ pid, pgid }: ProcessReading): boolean =>
    pgid === root.pgid || (terminals.has(pid) && terminals.get(pid)?.path === terminals.get(root.pid)?.path);
  const clientOf = (one: ProcessReading): string | undefined =>
    sessions.find(({ pid, thread }) => pid === one.pid && !thread)?.client;
  const isStartedByAgent = ({ owner }: ProcessReading): boolean => members.some(({ pid }) => pid === owner);
  // The program itself: a service with its workers, or a client with its launcher and the script around that.
  const isProgram = (one: ProcessReading): boolean => {
    if (one.kind === 'agent') return !isStartedByAgent(one) || !clientOf(one);
    // In doubt the terminal's hang-up decides, which `nohup` survives. A server would take that for a reload.
    return !isStartedByAgent(one) && (one.kind === 'server' || !terminals.get(one.pid)?.mayBeUnderNohup);
  };
  const program = members.filter((one) => one === root || (isBeside(one) && isProgram(one)));
  const clients = program.filter(({ kind }) => kind === 'agent');
  const rest = members.filter((one) => !program.includes(one));

  const standings = standingsWithout(clients, machine);
  const isDisposable = ({ pid }: ProcessReading): boolean => standings.get(pid)?.standing === 'disposable';
  const servesClient = (one: ProcessReading): boolean =>
    isDisposable(one) &&
    withAncestors(standings.get(one.pid) as WatchedProcess).some(({ reading }) => reading.kind === 'mcp');
  // A command's shell has more to run, as in `sleep 600 && git push`. A `sleep` or a `cat` alone has not.
  const isIdle = (one: ProcessReading): boolean => isPassive(one) && (one.kind !== 'shell' || isBeside(one));
  const work = rest.filter((one) => !servesClient(one) && !isIdle(one));
  const wrapsDisposable = (one: ProcessReading): boolean =>
    isPassive(one) && work.some((other) => other.pgid === one.pgid && isDisposable(other));
  const wanted = work.filter((one) => !isDisposable(one) && !wrapsDisposable(one));

  const feedsNothing = wanted.length === 0 && tree.spared.length === 0;
  const swept = rest.filter((one) => isDisposable(one) || (feedsNothing && isIdle(one) && isBeside(one)));
  const isCodex = clients.some((one) => clientOf(one) === 'codex');
  const endangered = findEndangered(root, tree, machine, isCodex).filter((one) => !isDisposable(one));
  const spared = tree.spared.filter(({ process }) => !endangered.includes(process));
  return {
    signalled: [...program, ...swept],
    killedOutright: wouldEndSpared(root, tree, machine) ? clients : [],
    commands: rest.filter((one) => !swept.includes(one)),
    work,
    wanted,
    spared,
    endangered,
  };
}
