// Who is calling: the client above this process, and the session of a hook. A command has other clues, and
// command-caller.ts must come to the same answer from those.

import { CLIENTS, type ClientId } from '../clients/index.ts';
import { recognise } from '../clients/recognise.ts';
import { tryLook } from '../core/errors.ts';
import type { SessionRef } from '../core/session.ts';
import type { ProcessFacts } from '../process/facts.ts';
import { parsePid } from '../process/facts.ts';
import { readProcess } from '../process/identity.ts';
import { processTable } from '../process/table.ts';
import type { ProcessTable } from '../process/types.ts';
import { isInnerClient, servesOthers, type TrackedProcess } from './ownership/tracked-process.ts';

/** The process of a session, or of the host that holds it. */
export interface ClientProcess {
  pid: number;
  instanceId: string;
  isHost?: boolean;
}

export type OwnClient = ClientProcess & { client: ClientId };
type Ancestor = Pick<TrackedProcess, 'process' | 'program'>;

/** The owner that the monitor would name: the launcher if there is one, and none above a terminal or an editor. */
export function nearestClient(ancestors: Iterable<Ancestor>): OwnClient | undefined {
  let top: Ancestor | undefined;
  for (const ancestor of ancestors) {
    if (top && !isInnerClient(top, ancestor)) break;
    if (ancestor.program.client) top = ancestor;
    else if (servesOthers(ancestor.program)) break;
  }
  return top?.program.client && { ...top.process, client: top.program.client, isHost: top.program.kind === 'host' };
}

/** One at a time, since the search mostly ends at the second or third. */
function* ownAncestors(table: ProcessTable): Generator<Ancestor> {
  const line = table.readAncestors(process.pid);
  for (const [n, command] of table.readCommands(line).entries()) {
    yield { process: line[n] as ProcessFacts, program: recognise(command) };
  }
}

/** The session or host that this process runs under. `undefined` also where a sandbox hides the process table. */
export function findOwnClient(table = processTable): OwnClient | undefined {
  return tryLook(() => nearestClient(ownAncestors(table)));
}

/**
 * The client that runs this hook. One that we do not recognise, as under a new name or inside another program, is
 * found by the PID that it gives: without a process, its subagents would hold their places long after it had died.
 */
export function findClientProcess(
  { client, caller }: { client: ClientId; caller?: string },
  env: NodeJS.ProcessEnv,
  findSession: () => ClientProcess | undefined = findOwnClient,
): ClientProcess | undefined {
  const named = parsePid(env[CLIENTS[client].processes.marks.pid ?? ''] || caller);
  return tryLook(() => findSession() ?? (named === undefined ? undefined : readProcess(named)));
}

/** Under a host only the conversation's id tells one session from another. */
export function sessionOf(client: ClientProcess | undefined, thread: string | undefined): SessionRef | undefined {
  if (!client?.isHost) return client && { pid: client.pid };
  return thread ? { pid: client.pid, thread } : undefined;
}
