// Who is calling. A hook and a command have different clues, and must come to the same answer.

import { CLIENTS, type ClientId } from '../clients/index.ts';
import { recognise } from '../clients/recognise.ts';
import type { Caller, Conduct, SessionRef } from '../core/session.ts';
import type { ProcessFacts } from '../process/facts.ts';
import { readProcess } from '../process/identity.ts';
import { processTable, tryLook } from '../process/table.ts';
import type { Home } from '../store/home.ts';
import { isHeadless, statedConduct } from './conduct.ts';
import { isInnerClient } from './ownership/assign-owner.ts';
import { markedClients, marksOf, threadOfTranscript, tokenOf } from './ownership/marks.ts';
import { servesOthers, type TrackedProcess } from './ownership/tracked-process.ts';

/** The process of a session, or of the host that holds it. */
export interface ClientProcess {
  pid: number;
  instanceId: string;
  isHost?: boolean;
}

type OwnClient = ClientProcess & { client: ClientId };
type Ancestor = Pick<TrackedProcess, 'process' | 'program'>;

/** The owner that the monitor would name: the launcher if there is one, and none above a terminal or an editor. */
export function nearestClient(ancestors: Ancestor[]): OwnClient | undefined {
  let top: Ancestor | undefined;
  for (const ancestor of ancestors) {
    if (top && !isInnerClient(top, ancestor)) break;
    if (ancestor.program.client) top = ancestor;
    else if (servesOthers(ancestor.program)) break;
  }
  return top?.program.client && { ...top.process, client: top.program.client, isHost: top.program.kind === 'host' };
}

/** The session or host that this process runs under. `undefined` also where a sandbox hides the process table. */
export function findOwnClient(table = processTable): OwnClient | undefined {
  return tryLook(() => {
    const line = table.readAncestors(process.pid);
    const commands = table.readCommands(line);
    return nearestClient(commands.map((one, n) => ({ process: line[n] as ProcessFacts, program: recognise(one) })));
  });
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
  const named = env[CLIENTS[client].processes.marks.pid ?? ''] || caller || '';
  return tryLook(() => findSession() ?? (/^[1-9]\d{0,8}$/.test(named) ? readProcess(Number(named)) : undefined));
}

/** Under a host only the conversation's id tells one session from another. */
function sessionOf(client: ClientProcess | undefined, thread: string | undefined): SessionRef | undefined {
  if (!client?.isHost) return client && { pid: client.pid };
  return thread ? { pid: client.pid, thread } : undefined;
}

export function callerOfHook(conduct: Conduct, client: ClientProcess | undefined, sessionId?: string): Caller {
  return { isAgent: true, conduct, session: sessionOf(client, sessionId && tokenOf(sessionId)) };
}

/** A hook is told the transcript, and a command has to look for it. */
async function findTranscript(home: Home, own: OwnClient, thread: string | undefined): Promise<string | undefined> {
  // Loaded here, since hooks import this file and never scan.
  const { scanProcesses } = await import('./one-off-scan.ts');
  const scan = await scanProcesses(home).catch(() => undefined);
  const { transcript, hostedTranscripts } = scan?.details.find(({ pid }) => pid === own.pid) ?? {};
  return transcript ?? hostedTranscripts?.find((path) => threadOfTranscript(own.client, path) === thread);
}

/** Who runs this command. A client's marks outlast the ancestry, as after `nohup` or in a sandbox. */
export async function findCaller(home: Home, env = process.env, own = findOwnClient()): Promise<Caller> {
  const marks = marksOf({ variables: env });
  const thread = own && marks.tokens[own.client];
  const stated = statedConduct(env, own?.client);
  const headless = !stated && own && isHeadless(own.client, own.pid, await findTranscript(home, own, thread));
  const conduct = stated ?? (headless ? 'autonomous' : 'interactive');
  const isAgent = !!own || markedClients(marks).length > 0 || conduct === 'autonomous';
  return { isAgent, conduct, session: sessionOf(own, thread) };
}
