// Whether a process that was seen earlier may be signalled now. Every PID that we signal passes this check.
import { type InstanceId, instanceIdOf, type ProcessFacts, parseInstanceId } from '../facts.ts';
import type { Kernel } from './kernel.ts';
import { readLineages } from './lineage.ts';

/** A process as it was seen earlier. `ProcessFacts` and a verdict's listed processes both fit. */
export interface Target {
  pid: number;
  /** Without one, nothing is signalled. */
  identity?: string;
  /** Checked when given. */
  name?: string;
}

/** Why a target gets no signal. */
export type Obstacle =
  /** It had already exited. */
  | 'gone'
  /** It has exited, and its PID now belongs to another process. */
  | 'reused'
  /** It runs another executable, or has another name. */
  | 'changed'
  /** It is our own process, an ancestor of it, or PID 1. */
  | 'ancestor'
  | 'other-user'
  /** It has no identity, or one from another boot or PID namespace. */
  | 'unverifiable'
  /** The system, usually a sandbox, forbids the look or the signal. */
  | 'forbidden';

/** The process that would send the signal. */
export interface Sender {
  uid: number;
  instanceId: InstanceId;
  selfAndAncestors: number[];
}

/** Throws when the process table is hidden, as in a sandbox. */
export function readSender(kernel: Kernel): Sender {
  const { ownPid, ownUid } = kernel;
  const [own] = kernel.read([ownPid]) as [ProcessFacts];
  const ancestors = readLineages([ownPid], kernel).get(ownPid) as number[];
  return {
    uid: ownUid,
    instanceId: parseInstanceId(own.instanceId) as InstanceId,
    selfAndAncestors: [ownPid, ...ancestors],
  };
}

/** Whether `facts` are of the target, and it has not exited. Its executable is left out: a dying process has none. */
export function isLiving(target: Target, facts: ProcessFacts | undefined): boolean {
  return facts !== undefined && !facts.zombie && instanceIdOf(target.identity) === facts.instanceId;
}

function isVerifiable(target: Target, { instanceId: own }: Sender): boolean {
  const instanceId = parseInstanceId(target.identity ?? '');
  return instanceId?.pid === target.pid && instanceId.boot === own.boot && instanceId.pidNamespace === own.pidNamespace;
}

/** `facts` are those of the target's PID, read just now. */
export function findObstacle(target: Target, facts: ProcessFacts | undefined, sender: Sender): Obstacle | undefined {
  if (!isVerifiable(target, sender)) return 'unverifiable';
  if (!facts || facts.zombie) return 'gone';
  if (!isLiving(target, facts)) return 'reused';
  if (target.pid <= 1 || sender.selfAndAncestors.includes(target.pid)) return 'ancestor';
  if (facts.uid !== sender.uid) return 'other-user';
  if (facts.identity !== target.identity || facts.name !== (target.name ?? facts.name)) return 'changed';
  return undefined;
}
