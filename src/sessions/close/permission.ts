import type { Caller } from '../../core/session.ts';
import type { Config } from '../../store/config/schema.ts';

/** A `program` is one that is no session. `leftovers` are what remains of either once it has ended. */
type Work = 'session' | 'program' | 'leftovers';

/** Why an agent may not end this work of another's, by `sessions close` or `supervise stop`. */
export function objectionToAgent(work: Work, caller: Caller, config: Config, force = false): string | undefined {
  if (force) return "only the person may use --force on another's work";
  if (work === 'program' && caller.conduct === 'autonomous') return "an autonomous run may not stop another's program";
  if (work !== 'session' || config.sessions.agentsMayClose) return undefined;
  return "an agent may not close another's session unless sessions.agentsMayClose is set";
}
