import { join, resolve } from 'node:path';
import { shortHash } from '../core/hash.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import type { Config } from '../store/config/schema.ts';
import { tryStat } from '../store/files.ts';
import { indirectHeartbeat } from '../store/heartbeat.ts';
import { expandTilde, expandTildes, type Home, userFolder } from '../store/home.ts';
import type { UNIT_FILES } from '../store/layout.ts';

export type Settings = Config['supervise'];
type AgentEntry = Settings['agents'][string];

/** The variables that tell a unit who it is, without their `MAC_PRESSURE_`. No other unit may inherit them. */
export const UNIT_VARIABLES = ['AGENT', 'HEARTBEAT', 'INBOX', 'MODE', 'PROMPT_FILE', 'WANTS_THREAD'] as const;

/** A supervised agent or service, with every path absolute. */
export interface Unit {
  name: string;
  command: string[];
  cwd: string;
  envFile?: string;
  /** The lowest is shed first, which is to stop it for its memory. Infinite for one that is never shed. */
  tier: number;
  /** The person gave it a tier, and so chose to lose what it is running when it is shed. */
  isTierChosen: boolean;
  /** It is started again after it has finished. */
  isRepeatable: boolean;
  /** The files that it may write itself: `$MAC_PRESSURE_HEARTBEAT`, and any that its entry names. */
  heartbeats: string[];
  /** When the process that runs was started. */
  startedAt?: number;
  /** The file that our hooks and waits touch. */
  indirectHeartbeat: string;
  /** 0 when it is never judged hung. */
  staleAfterMs: number;
  /** Its own entry sets `staleAfter`. */
  isStaleAfterChosen: boolean;
  /** Left out for a service. */
  agent?: Pick<AgentEntry, 'prompt' | 'promptVia'> & { inbox: string };
}

/** Only names that `--purge` knows. */
export const unitPath = (home: Home, name: string, entry: (typeof UNIT_FILES)[number] | 'launch' | 'inbox'): string =>
  join(home.units, name, entry);

/** 0 when there has been none. A file from before the clock was set back would vouch for a hung agent, so it is left out. */
function lastWriteAt(paths: string[], now = Date.now()): number {
  const times = paths.map((path) => Math.round(tryStat(path)?.mtimeMs ?? 0));
  return Math.max(0, ...times.filter((at) => at <= now + MINUTE_MS));
}

/** A start resets our own file. One that the entry names may be an earlier run's. File times are coarse. */
function ownHeartbeats({ heartbeats, startedAt = 0 }: Unit): string[] {
  return heartbeats.filter((path, index) => index === 0 || lastWriteAt([path]) >= startedAt - SECOND_MS);
}

export const lastHeartbeatAt = (unit: Unit, now?: number): number =>
  lastWriteAt([...ownHeartbeats(unit), unit.indirectHeartbeat], now);

/** The same for two entries that do the same work, whatever their names. */
export const markOf = ({ command, cwd, envFile, agent }: Unit): string =>
  shortHash(JSON.stringify([command, cwd, envFile, agent?.prompt]));

/** Whether silence says anything about a program. Where the indirect file is missing, our own beats went to the other. */
export function hasPromisedHeartbeats(unit: Unit): boolean {
  return unit.isStaleAfterChosen || lastWriteAt(ownHeartbeats(unit).slice(tryStat(unit.indirectHeartbeat) ? 0 : 1)) > 0;
}

/** Services first, since agents lean on them. A relative path starts at the unit's `cwd`, and that at the user's home. */
export function unitsOf(settings: Settings, home: Home, userHome = userFolder()): Unit[] {
  const expanded = (path: string): string => expandTilde(path, userHome);

  function unitOf(name: string, entry: Settings['services'][string] | AgentEntry, agent?: AgentEntry): Unit {
    const cwd = resolve(userHome, expanded(entry.cwd ?? '.'));
    const inCwd = (path?: string): string | undefined => path && resolve(cwd, expanded(path));
    const inbox = inCwd(agent?.inbox) ?? unitPath(home, name, 'inbox');
    return {
      name,
      command: expandTildes(entry.command, userHome),
      cwd,
      envFile: inCwd(entry.envFile),
      tier: entry.tier === 'keep' ? Number.POSITIVE_INFINITY : (entry.tier ?? 1),
      isTierChosen: entry.tier !== undefined,
      isRepeatable: entry.repeatable ?? !agent,
      heartbeats: [unitPath(home, name, 'heartbeat'), inCwd(entry.heartbeat) ?? []].flat(),
      indirectHeartbeat: indirectHeartbeat(unitPath(home, name, 'heartbeat')),
      isStaleAfterChosen: entry.staleAfter !== undefined,
      staleAfterMs: entry.staleAfter ?? (agent || entry.heartbeat ? settings.staleAfter : 0),
      agent: agent && { prompt: agent.prompt, promptVia: agent.promptVia, inbox },
    };
  }

  return [
    ...Object.entries(settings.services).map(([name, entry]) => unitOf(name, entry)),
    ...Object.entries(settings.agents).map(([name, entry]) => unitOf(name, entry, entry)),
  ];
}
