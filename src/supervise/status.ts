import { pidOfInstance } from '../process/facts.ts';
import { lifeOf } from '../process/identity.ts';
import type { Home } from '../store/home.ts';
import { lockHolder } from '../store/lock.ts';
import { outputLogs } from './output-log.ts';
import { pendingFiles } from './recovery-prompt.ts';
import { freshState, type Outage, readStates, type UnitState } from './state.ts';
import { isPaused } from './switches.ts';
import type { Unit } from './unit.ts';
import { lastHeartbeatAt } from './unit.ts';

export interface UnitStatus {
  name: string;
  /** `unlisted` still runs, though it has left the config. */
  kind: 'agent' | 'service' | 'unlisted';
  /** `down` has died, and no supervisor has dealt with that yet. */
  state: UnitState['phase'] | 'down';
  paused: boolean;
  tier: number | null;
  pid: number | null;
  startedAt: number | null;
  heartbeatAt: number | null;
  restarts: number;
  pendingMessages: number;
  heldBy: string | null;
  lastDown: Outage | null;
  log: string | null;
}

export interface SuperviseStatus {
  v: 1;
  supervisorPid: number | null;
  paused: boolean;
  units: UnitStatus[];
}

function statusOf(home: Home, name: string, unit: Unit | undefined, state: UnitState): UnitStatus {
  const pid = state.instanceId && lifeOf(state.instanceId) === 'alive' ? pidOfInstance(state.instanceId) : undefined;
  return {
    name,
    kind: unit ? (unit.agent ? 'agent' : 'service') : 'unlisted',
    state: state.phase === 'running' && !pid ? 'down' : state.phase,
    paused: isPaused(home, name),
    tier: unit && Number.isFinite(unit.tier) ? unit.tier : null,
    pid: pid ?? null,
    startedAt: (pid && state.startedAt) || null,
    heartbeatAt: (pid && unit?.staleAfterMs && lastHeartbeatAt(unit)) || null,
    restarts: state.restarts,
    pendingMessages: unit?.agent ? pendingFiles(unit.agent.inbox).length : 0,
    heldBy: state.heldBy ?? null,
    lastDown: state.down ?? null,
    log: outputLogs(home, name)[0] ?? null,
  };
}

export function readSuperviseStatus(home: Home, units: Unit[]): SuperviseStatus {
  const states = readStates(home);
  const byName = new Map(units.map((unit) => [unit.name, unit]));
  const statuses = [...new Set([...byName.keys(), ...states.keys()])].map((name) =>
    statusOf(home, name, byName.get(name), states.get(name) ?? freshState()),
  );
  return {
    v: 1,
    supervisorPid: lockHolder(home.supervisorLock)?.pid ?? null,
    paused: isPaused(home),
    units: statuses.filter(({ kind, pid }) => kind !== 'unlisted' || pid),
  };
}
