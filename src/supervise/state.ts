import { tryReadJson, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

const PHASES = ['waiting', 'running', 'shed', 'gave-up'] as const;

/** Why and when a unit last went down. */
export interface Downfall {
  reason: 'exited' | 'hung' | 'shed' | 'start-failed';
  text: string;
  at: number;
  /** The names and PIDs of what lived on. */
  spared?: string;
}

export interface UnitState {
  phase: (typeof PHASES)[number];
  /** Of its process. In any phase but `running`, that process has yet to be ended. */
  instanceId?: string;
  startedAt?: number;
  /** Silence counts from here at the earliest: its start, a wake from sleep, or the end of a pause. */
  watchedSince?: number;
  /** Checks in a row that found the heartbeat stale. */
  staleChecks: number;
  /** In a row, with no stable run between them. */
  failures: number;
  restarts: number;
  notBefore?: number;
  down?: Downfall;
  /** What keeps it from starting, or from being ended. */
  heldBy?: string;
}

/** In the file, the instance id has the key `birth`. */
type SavedState = Omit<UnitState, 'instanceId'> & { birth?: string };

const fromSaved = ({ birth, ...state }: SavedState): UnitState => ({ ...freshState(), ...state, instanceId: birth });
const toSaved = ({ instanceId, ...state }: UnitState): SavedState => ({ ...state, birth: instanceId });

export type States = Map<string, UnitState>;

export const freshState = (): UnitState => ({ phase: 'waiting', staleChecks: 0, failures: 0, restarts: 0 });

/** Empty when the file is missing or damaged. What still runs is then found again through tmux. */
export function readStates(home: Home): States {
  const saved = tryReadJson(home.supervisorState) as
    | { v?: number; units?: Record<string, SavedState | null> }
    | undefined;
  const entries = Object.entries((saved?.v === 1 && saved.units) || {});
  return new Map(
    entries.flatMap(([name, state]) => (state && PHASES.includes(state.phase) ? [[name, fromSaved(state)]] : [])),
  );
}

export function writeStates(home: Home, states: States): void {
  const units = Object.fromEntries([...states].map(([name, state]) => [name, toSaved(state)]));
  writeAtomically(home.supervisorState, JSON.stringify({ v: 1, units }));
}
