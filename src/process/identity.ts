// Who a process on this machine is, and whether one that was seen earlier is still there.
import { codeOf } from '../core/errors.ts';
import { formatInstanceId, type ProcessFacts, parseInstanceId } from './facts.ts';
import { processTable } from './table.ts';

/** `undefined` when it is gone. Throws when it may not look. */
export function readProcess(pid: number): ProcessFacts | undefined {
  return processTable.read([pid])[0];
}

/** As `readProcess`, but a zombie counts as gone. */
export function readLiving(pid: number): ProcessFacts | undefined {
  const facts = readProcess(pid);
  return facts?.zombie ? undefined : facts;
}

let ownId: string | undefined;

export function ownInstanceId(): string {
  ownId ??= readProcess(process.pid)?.instanceId;
  if (!ownId) throw new Error('this process is missing from the process table');
  return ownId;
}

/** `unseen`: it lives in another PID namespace, so nothing can be said from here. */
export type Life = 'alive' | 'gone' | 'unseen';
/** How long the last sign of life of an `unseen` holder is believed. */
export const UNSEEN_LIFE_MS = 60_000;

/** Takes instance ids or identities, and looks at the table once for all: on a Mac each look is a command. */
export function livesOf(texts: string[]): Life[] {
  const { boot, pidNamespace } = processTable.readScope();
  const ids = texts.map((text) => parseInstanceId(text));
  const pids = ids.flatMap((id) => (id?.boot === boot && id.pidNamespace === pidNamespace ? id.pid : []));
  const living = pids.length > 0 ? processTable.read([...new Set(pids)]).filter(({ zombie }) => !zombie) : [];
  return ids.map((id) => {
    if (id?.boot !== boot) return 'gone';
    if (id.pidNamespace !== pidNamespace) return 'unseen';
    return living.some(({ instanceId }) => instanceId === formatInstanceId(id)) ? 'alive' : 'gone';
  });
}

export const lifeOf = (instanceIdOrIdentity: string): Life => livesOf([instanceIdOrIdentity])[0] as Life;

/** Whether no process has this PID. It starts no command, so it is cheap enough to poll, but a zombie still counts. */
export function isPidFree(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}
