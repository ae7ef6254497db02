// What the supervisor remembers of each unit, which the next supervisor takes over.
import * as z from 'zod/mini';
import { CLIENT_IDS } from '../clients/index.ts';
import { lenient } from '../core/lenient.ts';
import type { Home } from '../store/home.ts';
import { stateFile } from '../store/state-file.ts';

const outageSchema = z.object({
  reason: z.enum(['exited', 'finished', 'hung', 'shed', 'start-failed']),
  text: z.string(),
  at: z.number(),
  /** The names and PIDs of what lived on. */
  spared: z.optional(z.string()),
});

const turnSchema = z.object({
  transcripts: z.array(z.object({ client: z.enum(CLIENT_IDS), transcript: z.string() })),
  at: z.number(),
  /** Left out where that look could not tell. */
  isDone: lenient(z.boolean()),
  /** It has once been seen done, perhaps in a transcript that `/clear` has since replaced. */
  wasDone: lenient(z.boolean()),
});

const count = z.catch(z.number(), 0);

const savedState = z.object({
  phase: z.enum(['waiting', 'running', 'shed', 'finished', 'gave-up']),
  /** The instance id of its process. In any phase but `running`, that process has yet to be ended. */
  birth: lenient(z.string()),
  startedAt: lenient(z.number()),
  /** Silence counts from here at the earliest: its start, a wake from sleep, or the end of a pause. */
  watchedSince: lenient(z.number()),
  turn: lenient(turnSchema),
  /** Checks that found it running after its pane had gone, as under `nohup`. */
  checksWithoutPane: lenient(z.number()),
  /** The last check found it silent, but with a sign of life. */
  showedLife: lenient(z.boolean()),
  /** Of the entry that it was started from, which may have been edited or renamed since. */
  entry: lenient(z.object({ mark: z.string(), heartbeats: z.array(z.string()) })),
  /** The marks of the messages that were pending at its start, and still are. */
  given: lenient(z.array(z.string())),
  /** Checks in a row that found the heartbeat stale. */
  staleChecks: count,
  /** In a row, with no stable run between them. */
  failures: count,
  restarts: count,
  notBefore: lenient(z.number()),
  down: lenient(outageSchema),
  /** What keeps it from starting, or from being ended. */
  heldBy: lenient(z.string()),
});

const statesFile = stateFile(z.object({ units: z.record(z.string(), lenient(savedState)) }));

/** What the last look at an agent's clients found. */
export type TurnNote = z.infer<typeof turnSchema>;
/** Why and when a unit last went down. */
export type Outage = z.infer<typeof outageSchema>;
/** `instanceId` is what the file calls `birth`. */
export type UnitState = Omit<z.infer<typeof savedState>, 'birth'> & { instanceId?: string };
export type States = Map<string, UnitState>;

export const freshState = (): UnitState => ({ phase: 'waiting', staleChecks: 0, failures: 0, restarts: 0 });

/** Empty when the file is missing or damaged. What still runs is then found again through tmux. */
export function readStates(home: Home): States {
  const states: States = new Map();
  for (const [name, saved] of Object.entries(statesFile.read(home.supervisorState)?.units ?? {})) {
    if (!saved) continue;
    const { birth, ...state } = saved;
    states.set(name, { ...state, instanceId: birth });
  }
  return states;
}

export function writeStates(home: Home, states: States): void {
  const units = [...states].map(([name, { instanceId, ...state }]) => [name, { ...state, birth: instanceId }]);
  statesFile.write(home.supervisorState, { units: Object.fromEntries(units) });
}
