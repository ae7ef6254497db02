import type { EngineName, Fault } from './alert.ts';
import type { Fix } from './fix.ts';
import type { SessionRef } from './session.ts';

/** In the order of the check's exit codes. */
export const LIGHTS = ['GREEN', 'YELLOW', 'RED', 'UNKNOWN'] as const;
export type Light = (typeof LIGHTS)[number];

export const RESOURCES = ['cpu', 'memory', 'disk', 'processes', 'ptys', 'docker'] as const;
export type Resource = (typeof RESOURCES)[number];

export const VERDICT_LIFE_MS = 30_000;

export interface Reason {
  alert: string;
  /** `other` when a user's rule names no known component. */
  resource: Resource | 'other';
  light: 'YELLOW' | 'RED';
  /** What is wrong, with the reading. */
  text: string;
  /** The rule's general fix, for when no culprit gives an exact one. */
  advice?: string;
  /** The cause has ended, and the alert is only waiting out its clear time. */
  recovering?: boolean;
}

export interface ListedProcess {
  pid: number;
  startedAt: number;
  name: string;
  identity?: string;
  /** The PID of the agent that started it, when the culprit's owner started that agent. */
  innerSession?: number;
  /** It probably is the owner's, but nothing proves it. */
  ownerGuessed?: boolean;
  /** `--kill` leaves it alone, though it takes others of the culprit. */
  protected?: boolean;
}

/** The session that a culprit belongs to. For an agent that another session started, the outermost living one. */
export interface Owner extends SessionRef {
  /** Left out when the session ended before the monitor saw it. */
  startedAt?: number;
  client?: string;
  project?: string;
  ended: boolean;
}

export interface Culprit {
  /** Stable while the group lasts, never reused for another. Never all digits, so never mistaken for a PID. */
  id: string;
  resource: Resource;
  /** What it is, whose it is, and what it holds. */
  text: string;
  fix: Fix;
  processes: ListedProcess[];
  owner?: Owner;
  /** Memory or disk space that the fix gives back. */
  freesBytes?: number;
  containers?: string[];
  file?: string;
}

export interface Silences {
  /** `light` is the worst colour that the snooze covers. */
  snoozed: { alert: string; until: number; light?: Reason['light'] }[];
  kept: ListedProcess[];
}

export interface Verdict {
  v: 1;
  light: Light;
  /** Time of the newest snapshot. */
  at: number;
  /** After this, readers say UNKNOWN and quote the last light. */
  expiresAt: number;
  engine: EngineName;
  source: 'live' | 'trace';
  /** The worst first. */
  reasons: Reason[];
  /** The best fix first. Empty when GREEN. */
  culprits: Culprit[];
  /** What could not be measured, and rules whose window is still filling. */
  blind: string[];
  /** Always present when UNKNOWN. */
  fault?: Fault;
  /** What an expired verdict said. */
  lastLight?: Light;
  /** Present when anything is silenced. */
  silenced?: Silences;
  /** The user ran `mac-pressure off`: the light is UNKNOWN and hooks say nothing. */
  off?: boolean;
  /** Things for the person to mend that do not colour the light, such as a broken rule file. */
  notices?: string[];
  /** For admission. Left out when memory is not measured. */
  room?: { ramBytes: number; availableBytes: number; cores: number; load1?: number };
  /** Set by the publisher: moves whenever the light, the raised alerts or the culprits change. */
  change?: number;
  /** Set by the publisher. */
  hostname?: string;
}
