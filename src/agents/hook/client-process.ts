import type { ProcessFacts } from '../../host/process/facts.ts';
import { readProcess } from '../../host/process/identity.ts';
import { findOwnSession } from '../../probe/own-session.ts';
import type { HookFlags } from './flags.ts';

/**
 * The client that runs this hook. One that we do not recognise, as under a new name or inside another program, is
 * taken at its word: without a process, its subagents would hold their places long after it had died.
 */
export function findClientProcess(
  { client, caller }: Pick<HookFlags, 'client' | 'caller'>,
  env: NodeJS.ProcessEnv,
  findSession: () => ProcessFacts | undefined = findOwnSession,
): ProcessFacts | undefined {
  const named = (client === 'claude' && env.CLAUDE_PID) || caller || '';
  try {
    return findSession() ?? (/^[1-9]\d{0,8}$/.test(named) ? readProcess(Number(named)) : undefined);
  } catch {
    return undefined;
  }
}
