// Who is calling. A hook and a command have different clues, and must come to the same answer.

import type { HookCall } from '../clients/hook-call.ts';
import type { ClientProcess } from '../clients/hooks.ts';
import { CLIENTS } from '../clients/index.ts';
import type { Caller, SessionRef } from '../core/session.ts';
import type { HookFlags } from '../hooks/flags.ts';
import { readProcess } from '../process/identity.ts';
import type { Home } from '../store/home.ts';
import { conductOf, isHeadless } from './conduct.ts';
import { findOwnSession, type OwnSession } from './own-session.ts';
import { markedClients, markersOf, tokenOf } from './ownership/markers.ts';

/** Under a host only the conversation's id tells one session from another. */
function sessionOf(client: ClientProcess | undefined, thread: string | undefined): SessionRef | undefined {
  if (!client?.isHost) return client && { pid: client.pid };
  return thread ? { pid: client.pid, thread } : undefined;
}

/**
 * The client that runs this hook. One that we do not recognise, as under a new name or inside another program, is
 * taken at its word: without a process, its subagents would hold their places long after it had died.
 */
export function findClientProcess(
  { client, caller }: Pick<HookFlags, 'client' | 'caller'>,
  env: NodeJS.ProcessEnv,
  findSession: () => ClientProcess | undefined = findOwnSession,
): ClientProcess | undefined {
  const named = env[CLIENTS[client].processes.marks.pid ?? ''] || caller || '';
  try {
    return findSession() ?? (/^[1-9]\d{0,8}$/.test(named) ? readProcess(Number(named)) : undefined);
  } catch {
    return undefined;
  }
}

export function callerOfHook({ conduct, sessionId, sessionProcess }: HookCall): Caller {
  return { isAgent: true, conduct, session: sessionOf(sessionProcess(), sessionId && tokenOf(sessionId)) };
}

/** A hook is told the transcript, and a command has to look for it. */
async function isOwnSessionHeadless(home: Home, own: OwnSession, thread: string | undefined): Promise<boolean> {
  try {
    // A hook never needs the scan.
    const { scanProcesses } = await import('./scan.ts');
    const { codexSessionId } = await import('./transcripts.ts');
    const facts = (await scanProcesses(home)).details.find(({ pid }) => pid === own.pid);
    const served = facts?.servedTranscripts?.find((path) => tokenOf(codexSessionId(path) ?? '') === thread);
    const transcriptPath = facts?.transcript ?? served;
    return isHeadless(own.client, own.pid, transcriptPath);
  } catch {
    return false;
  }
}

/** Who runs this command. A client's marks outlast the ancestry, as after `nohup` or in a sandbox. */
export async function findCaller(home: Home, env = process.env, own = findOwnSession()): Promise<Caller> {
  const markers = markersOf({ variables: env });
  const thread = own && markers.tokens[own.client];
  const isUnsaid = conductOf(env, own?.client, () => true) !== conductOf(env, own?.client);
  const headless = !!own && isUnsaid && (await isOwnSessionHeadless(home, own, thread));
  const conduct = conductOf(env, own?.client, () => headless);
  const isAgent = !!own || markedClients(markers).length > 0 || conduct === 'autonomous';
  return { isAgent, conduct, session: sessionOf(own, thread) };
}
