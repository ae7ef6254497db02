import { printable } from '../core/safe-text.ts';
import { tableLines } from '../core/table.ts';
import { formatDuration } from '../core/units.ts';
import { parseInstanceId } from '../process/facts.ts';
import { lifeOf } from '../process/identity.ts';
import type { Home } from '../store/home.ts';
import { lockHolder } from '../store/lock.ts';
import { lastHeartbeatAt } from './heartbeat.ts';
import { outputLogs } from './output-log.ts';
import { pendingFiles } from './recovery-prompt.ts';
import { type Downfall, freshState, readStates, type UnitState } from './state.ts';
import { isPaused } from './switches.ts';
import type { Unit } from './unit.ts';

interface UnitStatus {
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
  lastDown: Downfall | null;
  log: string | null;
}

export interface SuperviseStatus {
  v: 1;
  supervisorPid: number | null;
  paused: boolean;
  units: UnitStatus[];
}

function statusOf(home: Home, name: string, unit: Unit | undefined, state: UnitState): UnitStatus {
  const pid =
    state.instanceId && lifeOf(state.instanceId) === 'alive' ? parseInstanceId(state.instanceId)?.pid : undefined;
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

function noteOn({ name, kind, state, paused, heldBy, lastDown }: UnitStatus): string {
  if (kind === 'unlisted') return `not in the config; to end it: mac-pressure supervise stop ${name}`;
  if (paused) return 'paused';
  if (state === 'gave-up') return `${lastDown?.text}; to retry: mac-pressure supervise resume ${name}`;
  return [state !== 'running' && lastDown?.text, heldBy].filter(Boolean).join('; ');
}

export function statusText({ supervisorPid, paused, units }: SuperviseStatus, now: number): string {
  const since = (at: number | null): string => (at ? formatDuration(Math.max(0, now - at)) : '-');
  const header = ['NAME', 'KIND', 'TIER', 'STATE', 'PID', 'UP', 'SILENT', 'RESTARTS', 'NOTE'];
  const rows = units.map((unit) => [
    ...[unit.name, unit.kind, String(unit.tier ?? 'keep'), unit.state, String(unit.pid ?? '-')],
    ...[since(unit.startedAt), since(unit.heartbeatAt), String(unit.restarts), printable(noteOn(unit))],
  ]);
  const head = supervisorPid
    ? `The supervisor is running (PID ${supervisorPid}).`
    : 'No supervisor is running. Start one: mac-pressure supervise, or from login: mac-pressure supervise enable';
  const table = [...tableLines([header, ...rows], [4, 5, 6, 7]), '', 'Watch one: mac-pressure supervise attach NAME'];
  return [
    head,
    ...(paused ? ['It is paused: nothing is started or stopped until mac-pressure supervise resume'] : []),
    '',
    ...(rows.length > 0 ? table : ['config.yaml names nothing under supervise.agents or supervise.services.']),
  ].join('\n');
}
