// What the monitor publishes: the light, why, and what to do. schemas/verdict.schema.json is made from this file.
import * as z from 'zod/mini';
import { type AlertStatus, ENGINES, faultSchema } from './alert.ts';
import { fixSchema } from './fix.ts';

/** In the order of the check's exit codes. */
export const LIGHTS = ['GREEN', 'YELLOW', 'RED', 'UNKNOWN'] as const;
export type Light = (typeof LIGHTS)[number];

/** As an exit code, and as the value of the light's chart. */
export const codeOfLight = (light: Light): number => LIGHTS.indexOf(light);

/** Higher is worse. A raised alert outranks blindness. */
export const LIGHT_SEVERITY: Record<Light, number> = { GREEN: 0, UNKNOWN: 1, YELLOW: 2, RED: 3 };

export const isLit = (light: Light | undefined): boolean => light === 'YELLOW' || light === 'RED';

/** What the system has a fixed number of. */
export const TABLES = ['processes', 'ptys', 'files', 'watches', 'ports'] as const;
export type Table = (typeof TABLES)[number];

export const TABLE_NOUNS: Record<Table, [one: string, many: string]> = {
  processes: ['process', 'processes'],
  ptys: ['pseudo-terminal', 'pseudo-terminals'],
  files: ['open file', 'open files'],
  watches: ['inotify watch', 'inotify watches'],
  ports: ['ephemeral port', 'ephemeral ports'],
};

export const isTable = (resource: string): resource is Table => Object.hasOwn(TABLE_NOUNS, resource);

export const RESOURCES = ['cpu', 'memory', 'disk', ...TABLES, 'docker'] as const;
export type Resource = (typeof RESOURCES)[number];

export const VERDICT_LIFE_MS = 30_000;

/** The lights that an alert can raise. */
export const litSchema = z.enum(['YELLOW', 'RED']);
export type Lit = z.output<typeof litSchema>;

/** For an alert that is raised. */
export const lightOfAlert = (status: AlertStatus): Lit => (status === 'CRITICAL' ? 'RED' : 'YELLOW');

/** Core does not know the clients. Their ids are put in when the JSON schema is written. */
export const clientId = z.string();

// Every hook and check builds these schemas as it starts, so fields of one type share theirs.
const text = z.string();
const int = z.int();
const number = z.number();
const maybeText = z.optional(text);
const maybeInt = z.optional(int);
const maybeNumber = z.optional(number);
const flag = z.optional(z.boolean());
const time = z.number().register(z.globalRegistry, { description: 'Milliseconds since the epoch' });

const reason = z.object({
  alert: text,
  /** `other` when a user's rule names no known component. */
  resource: z.enum([...RESOURCES, 'other']),
  light: litSchema,
  /** What is wrong, with the reading. */
  text,
  /** The rule's general fix, for when no culprit gives an exact one. */
  advice: maybeText,
  /** The cause has ended, and the alert is only waiting out its clear time. */
  recovering: flag,
  /** When it will clear, unless the cause returns. Only while it is recovering, and if its rule says. */
  clearsAt: z.optional(time),
});

export const listedProcessSchema = z.object({
  pid: int,
  startedAt: time,
  name: text,
  identity: maybeText,
  /** The PID of the agent that started it, when the culprit's owner started that agent. */
  innerSession: maybeInt,
  /** It probably is the owner's, but nothing proves it. */
  ownerGuessed: flag,
  /** `--kill` leaves it alone, though it takes others of the culprit. */
  protected: flag,
  /** It is of the part of a fan-out that the fix's command ends. */
  excess: flag,
  /** Beside `excess`: when the first process of its run started. */
  runStartedAt: z.optional(time),
  /** The version of its group in which it, or what started it, first was. Left out for the first. */
  joinedIn: maybeInt,
});

/** The session that a culprit belongs to. For an agent that another session started, the outermost living one. */
export const ownerSchema = z.object({
  /** With `thread`, a `SessionRef`. */
  pid: int,
  thread: maybeText,
  /** Left out when the session ended before the monitor saw it. */
  startedAt: z.optional(time),
  client: z.optional(clientId),
  project: maybeText,
  ended: z.boolean(),
});

const culprit = z.object({
  /** Stable while the group lasts, never reused for another. Never all digits, so never mistaken for a PID. */
  id: text,
  resource: z.enum(RESOURCES),
  /** What it is, whose it is, and what it holds. */
  text,
  fix: fixSchema,
  processes: z.array(listedProcessSchema),
  owner: z.optional(ownerSchema),
  /** Memory or disk space that the fix gives back. */
  freesBytes: maybeNumber,
  containers: z.optional(z.array(text)),
  file: maybeText,
  /** The mount point of a volume that is full, or that holds memory. */
  volume: maybeText,
});

/** Something that ended sessions left running. While it is a culprit too, it has the same id as that. */
export const leftoverSchema = z.extend(culprit, {
  /** What it is, without whose it is or what it holds. */
  name: text,
  projects: z.array(text),
  /** Of its oldest process. */
  startedAt: time,
  memoryBytes: number,
  cores: number,
  /** The TCP ports on which it listens. Left out when they are not known. */
  ports: z.optional(z.array(int)),
  disposable: z.boolean(),
  kept: z.boolean(),
});

export const snoozeSchema = z.object({
  alert: text,
  until: time,
  /** The worst colour that the snooze covers. */
  light: z.optional(litSchema),
});

const silences = z.object({ snoozed: z.array(snoozeSchema), kept: z.array(listedProcessSchema) });

export const verdictSchema = z.object({
  v: z.literal(1),
  light: z.enum(LIGHTS),
  /** Time of the newest snapshot. */
  at: time,
  /** After this, readers say UNKNOWN and quote the last light. */
  expiresAt: time,
  engine: z.enum(ENGINES),
  source: z.enum(['live', 'trace']),
  /** The worst first. A monitor gives one for each alert. */
  reasons: z.array(reason),
  /** The best fix first. Empty when GREEN. */
  culprits: z.array(culprit),
  /** How many groups ended sessions left running. Left out when that is not known. */
  leftoverCount: maybeInt,
  /** What could not be measured, and rules whose window is still filling. */
  blind: z.array(text),
  /** Always present when UNKNOWN. */
  fault: z.optional(faultSchema),
  /** What an expired verdict said. */
  lastLight: z.optional(z.enum(LIGHTS)),
  /** Present when anything is silenced. */
  silenced: z.optional(silences),
  /** The user ran `mac-pressure off`: the light is UNKNOWN and hooks say nothing. */
  off: flag,
  /** Things for the person to mend that do not colour the light, such as a broken rule file. */
  notices: z.optional(z.array(text)),
  /** Present while `protect` is on. `paused` has a line for each command that it keeps paused. */
  protect: z.optional(z.object({ paused: z.array(text) })),
  /** Set by the monitor: differs whenever the rules or bars in force do. */
  rulesStamp: maybeText,
  /** For admission. Left out when memory is not measured. */
  room: z.optional(z.object({ ramBytes: number, availableBytes: number, cores: number, load1: maybeNumber })),
  /** Set by the publisher: moves whenever the light, the raised alerts or the culprits change. */
  change: maybeNumber,
  /** Set by the publisher. */
  hostname: maybeText,
});

/** `leftovers` are published in a file of their own, the largest first. They may be fewer than `leftoverCount`. */
export type Verdict = z.output<typeof verdictSchema> & { leftovers?: Leftover[] };
export type Reason = z.output<typeof reason>;
export type Culprit = z.output<typeof culprit>;
export type Leftover = z.output<typeof leftoverSchema>;
export type Owner = z.output<typeof ownerSchema>;
export type ListedProcess = z.output<typeof listedProcessSchema>;
export type Silences = z.output<typeof silences>;

export const hasLivingOwner = ({ owner }: Culprit): boolean => !!owner && !owner.ended;

/** As `verdict.json` holds it. */
export const verdictJson = (verdict: Verdict): string => JSON.stringify({ ...verdict, leftovers: undefined });

/** That of the worst reason. */
export function lightOfReasons(reasons: Reason[]): Light {
  if (reasons.some(({ light }) => light === 'RED')) return 'RED';
  return reasons.length > 0 ? 'YELLOW' : 'GREEN';
}

/** The light's name, or `OFF`. */
export const labelOf = ({ light, off }: Verdict): string => (off ? 'OFF' : light);

export const lastLightText = ({ lastLight }: Verdict): string | undefined =>
  lastLight && lastLight !== 'UNKNOWN' ? `The last light was ${lastLight}.` : undefined;

/** The reasons that call for action, maybe only of one resource or colour. One that is only clearing does not. */
export const activeReasons = (
  { light, reasons }: Verdict,
  only: Partial<Pick<Reason, 'resource' | 'light'>> = {},
): Reason[] =>
  (isLit(light) ? reasons : []).filter(
    (reason) =>
      !reason.recovering &&
      (!only.resource || reason.resource === only.resource) &&
      (!only.light || reason.light === only.light),
  );

/** The rule's general advice, which stands in while no culprit of its resource has an exact fix. */
export const adviceFor = ({ culprits }: Verdict, { advice, recovering, resource }: Reason): string | undefined =>
  recovering || culprits.some((culprit) => culprit.resource === resource) ? undefined : advice;

export const isMemoryRed = (verdict: Verdict): boolean =>
  activeReasons(verdict, { resource: 'memory', light: 'RED' }).length > 0;

/** Every cause has ended, and the light only waits out its clear time. */
export const isRecovering = ({ reasons }: Verdict): boolean =>
  reasons.length > 0 && reasons.every(({ recovering }) => recovering);

/** The alerts and culprits that an agent must hear about again when they change. Figures and order are left out. */
export const newsIn = ({ reasons, culprits }: Verdict): string[] =>
  [
    ...reasons.map(({ alert, light, recovering }) => `${alert} ${light} ${recovering === true}`),
    ...culprits.map(({ id, fix }) => `${id} ${fix.action}`),
  ].sort();
