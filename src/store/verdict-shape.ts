// Checked by hand: a schema library would cost the hook and the check a good part of their time budget.
import { LIGHTS, type Verdict } from '../core/verdict.ts';

type Check = (value: unknown) => boolean;

const text: Check = (value) => typeof value === 'string';
const number: Check = Number.isFinite;
const light: Check = (value) => (LIGHTS as readonly unknown[]).includes(value);
const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
const listOf =
  (check: Check): Check =>
  (value) =>
    Array.isArray(value) && value.every(check);

function firstMisfit(value: object, fields: Record<string, Check>): string | undefined {
  return Object.keys(fields).find((name) => !fields[name]?.((value as Record<string, unknown>)[name]));
}

const object =
  (fields: Record<string, Check>): Check =>
  (value) =>
    typeof value === 'object' && value !== null && firstMisfit(value, fields) === undefined;

const processes = listOf(object({ pid: number, name: text, identity: optional(text) }));

const FIELDS: { [Name in keyof Verdict]?: Check } = {
  v: (value) => value === 1,
  light,
  at: number,
  expiresAt: number,
  engine: text,
  source: text,
  reasons: listOf(object({ alert: text, text, advice: optional(text) })),
  culprits: listOf(
    object({
      id: text,
      text,
      fix: object({ action: text, text: optional(text), personText: optional(text), command: optional(text) }),
      processes: optional(processes),
      owner: optional(object({ pid: number, project: optional(text) })),
    }),
  ),
  blind: listOf(text),
  fault: optional(object({ cause: text, mend: text })),
  lastLight: optional(light),
  silenced: optional(object({ snoozed: listOf(object({ alert: text, until: number })), kept: processes })),
  notices: optional(listOf(text)),
  room: optional(object({ ramBytes: number, availableBytes: number })),
  change: optional(number),
};

/** The first field that a reader could not rely on. */
export function badVerdictField(value: unknown): string | undefined {
  return firstMisfit(Object(value), FIELDS);
}
