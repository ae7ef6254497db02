// What else a kill reaches, which no verdict shows: the shell that waits for a target, and the stages that write to it.

import { tryLook } from '../core/errors.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { startedBefore } from '../process/facts.ts';
import { stagesAround, stagesFrom } from '../process/pipes.ts';
import { processTable } from '../process/table.ts';
import { ProcessTree } from '../process/tree.ts';
import type { PipeEnd } from '../process/types.ts';
import { shellWorkOf } from '../programs/classify.ts';
import { scanProcesses } from '../sessions/one-off-scan.ts';
import { isPassive } from '../signals/disposable.ts';
import type { Home } from '../store/home.ts';

/** The processes as they are just before a kill. */
export interface Look {
  processes: ProcessReading[];
  pipes: PipeEnd[];
  argvOf(pid: number): string[];
  isForeground(pid: number): boolean;
}

export interface KnockOn {
  /** Each would take the end for a result and go on, as in `ffmpeg -i "$f" …; rm "$f"`. The outermost comes first. */
  scripts: ProcessReading[];
  /** The same, where somebody typed the line. Such a shell drops the line on INT, and stays. */
  prompts: ProcessReading[];
  /** Work that would die of the broken pipe. */
  writers: ProcessReading[];
}

/** What cannot be seen adds nothing to a kill. */
export async function lookAround(home: Home): Promise<Look> {
  const scan = await scanProcesses(home).catch(() => undefined);
  return {
    processes: scan?.processes.filter(({ zombie }) => !zombie) ?? [],
    pipes: tryLook(() => processTable.listPipeEnds()) ?? [],
    argvOf: (pid) => tryLook(() => processTable.readArguments(pid).argv) ?? [],
    isForeground: (pid) => !!tryLook(() => processTable.read([pid])[0]?.isForeground),
  };
}

export function findAgain({ processes }: Look, members: ListedProcess[]): ProcessReading[] {
  const identities = new Set(members.map(({ identity }) => identity));
  return processes.filter(({ identity }) => identity && identities.has(identity));
}

export function findKnockOn(look: Look, members: ListedProcess[]): KnockOn {
  const tree = new ProcessTree(look.processes);
  const targets = findAgain(look, members);
  const going = new Set(targets);
  const knockOn: KnockOn = { scripts: [], prompts: [], writers: [] };

  /** Beside other work it is in the background. An older filter only logs, as after `exec > >(tee log)`. */
  function waitsOnlyFor(child: ProcessReading, parent: ProcessReading): boolean {
    const stages = stagesAround(child.pid, look.pipes);
    const isLogger = (other: ProcessReading): boolean =>
      other.kind !== 'shell' && isPassive(other) && startedBefore(other.identity ?? '', child.identity ?? '');
    return tree.childrenOf(parent).every((other) => going.has(other) || stages.includes(other.pid) || isLogger(other));
  }

  function climb(child: ProcessReading): void {
    const parent = tree.parentOf(child);
    if (!parent || going.has(parent) || !isPassive(parent)) return;
    const argv = look.argvOf(parent.pid);
    const work = parent.kind === 'shell' ? shellWorkOf(argv) : 'one-step';
    const isSubshell = argv.join() === look.argvOf(parent.ppid).join();
    if (work === 'input' && child.pgid !== parent.pgid) {
      if (look.isForeground(child.pid) && !knockOn.prompts.includes(parent)) knockOn.prompts.push(parent);
      return;
    }
    // A shell that is fed through a pipe may be an agent's only one.
    if (work === undefined || (work === 'input' && !isSubshell) || !waitsOnlyFor(child, parent)) return;
    going.add(parent);
    if (work !== 'one-step') knockOn.scripts.push(parent);
    climb(parent);
  }

  targets.forEach(climb);
  knockOn.scripts.sort((a, b) => tree.ancestorsOf(a).length - tree.ancestorsOf(b).length);
  // A pipe breaks only when its last reader has gone.
  const goingPids = new Set(Array.from(going, ({ pid }) => pid));
  const kept = new Set(look.pipes.flatMap(({ pid, pipe, isInput }) => (isInput && !goingPids.has(pid) ? pipe : [])));
  const cutOff = look.pipes.filter(({ pid, pipe, isInput }) => isInput && goingPids.has(pid) && !kept.has(pipe));
  const upstream = new Set(cutOff.flatMap(({ pid }) => stagesFrom(pid, 'upstream', look.pipes)));
  knockOn.writers = look.processes.filter(
    (one) => upstream.has(one.pid) && !going.has(one) && one.kind !== 'search' && !isPassive(one),
  );
  return knockOn;
}
