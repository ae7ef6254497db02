import * as z from 'zod/mini';
import { CLIENT_IDS } from '../../clients/index.ts';
import { badInput } from '../../core/errors.ts';
import { type Host, PROCESS_KINDS, type ProcessReading, type Snapshot } from '../../core/snapshot.ts';
import { processSchema, snapshotSchema } from '../../core/snapshot-schema.ts';

const KINDS: ReadonlySet<unknown> = new Set(PROCESS_KINDS);

const knownClient = z.enum(CLIENT_IDS);

const isAmount = (value: unknown): boolean =>
  typeof value === 'number' && value >= 0 && value < Number.POSITIVE_INFINITY;

/** Says yes only where the schema would, and much sooner: a day's trace has millions of these. */
export function isSoundProcess(value: unknown): value is ProcessReading {
  const row = value as Record<keyof ProcessReading, unknown> | null;
  return (
    !!row &&
    Number.isSafeInteger(row.pid) &&
    Number.isSafeInteger(row.ppid) &&
    Number.isSafeInteger(row.uid) &&
    isAmount(row.startedAt) &&
    isAmount(row.cpuSeconds) &&
    isAmount(row.memoryBytes) &&
    typeof row.name === 'string' &&
    KINDS.has(row.kind) &&
    (row.identity === undefined || typeof row.identity === 'string') &&
    (row.tool === undefined || typeof row.tool === 'string') &&
    (row.owner === undefined || Number.isSafeInteger(row.owner)) &&
    (row.pgid === undefined || Number.isSafeInteger(row.pgid)) &&
    (row.thread === undefined || typeof row.thread === 'string') &&
    (row.ownerGuessed === undefined || typeof row.ownerGuessed === 'boolean') &&
    (row.detached === undefined || typeof row.detached === 'boolean') &&
    (row.listens === undefined || typeof row.listens === 'boolean') &&
    (row.ioBytes === undefined || isAmount(row.ioBytes)) &&
    (row.hasInput === undefined || typeof row.hasInput === 'boolean') &&
    (row.isScript === undefined || typeof row.isScript === 'boolean') &&
    (row.ptys === undefined || isAmount(row.ptys)) &&
    (row.zombie === undefined || typeof row.zombie === 'boolean')
  );
}

function expectation(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_type')
    return `expected ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
  if (issue.code === 'invalid_value') return `expected ${issue.values.join(' or ')}`;
  return issue.code === 'custom' ? issue.message : 'it is out of range';
}

function validate<Value>(schema: z.ZodMiniType<Value>, value: unknown, place: string, path: PropertyKey[]): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const issue = result.error.issues[0] as z.core.$ZodIssue;
  throw badInput(`${place}: ${[...path, ...issue.path].join('.') || 'the snapshot'}: ${expectation(issue)}`);
}

function whyNotJson(text: string): string {
  if (text.startsWith('\x1f')) return 'it is compressed; unpack it with gunzip';
  if (text.includes('\0')) return 'it is not UTF-8 text';
  if (text.startsWith('[')) return "it is a JSON list; write one snapshot a line, as with jq -c '.[]'";
  return 'it is not JSON; a trace has one whole snapshot a line';
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw badInput(`${place}: ${whyNotJson(text)}`);
  }
}

/** Throws bad input that begins with `place`. `host` stands in when the line leaves its own out. */
export function parseSnapshot(text: string, place: string, host?: Host): Snapshot {
  const line = parseJson(text, place);
  const snapshot = validate(snapshotSchema, host ? { host, ...Object(line) } : line, place, []);
  for (const [n, { client }] of (snapshot.sessions ?? []).entries()) {
    validate(knownClient, client, place, ['sessions', n, 'client']);
  }
  const processes = snapshot.processes?.map((row, n) =>
    isSoundProcess(row) ? row : validate(processSchema, row, place, ['processes', n]),
  );
  return { ...snapshot, processes: snapshot.processes && processes };
}
