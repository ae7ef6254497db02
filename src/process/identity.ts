// Who a process on this machine is, and whether one that was seen earlier is still there.
import { codeOf } from '../core/errors.ts';
import { type ProcessFacts, parseInstanceId } from './facts.ts';
import { processTable } from './table.ts';

/** `undefined` when it is gone. Throws when it may not look. */
export function readProcess(pid: number): ProcessFacts | undefined {
  return processTable.read([pid])[0];
}

let ownId: string | undefined;

export function ownInstanceId(): string {
  ownId ??= readProcess(process.pid)?.instanceId;
  if (!ownId) throw new Error('this process is missing from the process table');
  return ownId;
}

/** `unseen`: it lives in another PID namespace, so nothing can be said from here. */
export function lifeOf(instanceIdOrIdentity: string): 'alive' | 'gone' | 'unseen' {
  const id = parseInstanceId(instanceIdOrIdentity);
  const { boot, pidNamespace } = processTable.readScope();
  if (id?.boot !== boot) return 'gone';
  if (id.pidNamespace !== pidNamespace) return 'unseen';
  const facts = readProcess(id.pid);
  return facts && !facts.zombie && parseInstanceId(facts.instanceId)?.stamp === id.stamp ? 'alive' : 'gone';
}

/** Whether no process has this PID. It starts no command, so it is cheap enough to poll, but a zombie still counts. */
export function isPidFree(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
