import * as z from 'zod/mini';
import { CLIENT_IDS } from '../../clients/index.ts';
import { badInput } from '../../core/errors.ts';
import { type Machine, type Snapshot, sessionSchema, snapshotSchema } from '../../core/snapshot.ts';

const sessions = z.nullish(z.array(z.extend(sessionSchema, { client: z.enum(CLIENT_IDS) })));
/** Compiled, since a day's trace has millions of process rows. */
const lineSchema = z.compile(z.extend(snapshotSchema, { sessions }));

/** In the terms of JSON, for whoever wrote the program that made the trace. The config's advice is in those of YAML. */
function expectation(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_value') return `expected ${issue.values.join(' or ')}`;
  if (issue.code !== 'invalid_type') return 'it is out of range';
  if (issue.expected === 'array') return 'expected a list';
  return `expected ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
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

/** Throws bad input that begins with `place`. `machine` stands in when the line leaves its `host` out. */
export function parseSnapshot(text: string, place: string, machine?: Machine): Snapshot {
  const line = parseJson(text, place);
  const result = lineSchema.safeParse(machine ? { host: machine, ...Object(line) } : line);
  if (result.success) return result.data;
  const issue = result.error.issues[0] as z.core.$ZodIssue;
  throw badInput(`${place}: ${issue.path.join('.') || 'the snapshot'}: ${expectation(issue)}`);
}
