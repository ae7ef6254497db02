// Reads the JSON object that a client writes to a hook, also when it is huge, cut short or never closed.

import { waitAtMost } from '../core/cadence.ts';
import { MiB, SECOND_MS } from '../core/units.ts';
import { tryParseJson } from '../store/files.ts';
import { isMapping } from '../store/yaml/document.ts';

/** Of a longer payload, the fields that end within this are used. Clients put a tool's output after its input. */
export const MAX_PAYLOAD_BYTES = 4 * MiB;
const PAYLOAD_DEADLINE_MS = 2 * SECOND_MS;
/** How deep in a cut object whole fields are kept: enough for `tool_input.command`. */
const SALVAGED_DEPTH = 2;

const asObject = (value: unknown): object => (isMapping(value) ? value : {});

/** Closes a JSON object that was cut short, after its last whole field. */
function closeCutJson(text: string): string {
  const closers: string[] = [];
  let whole = { length: 0, closers: '' };
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const char = text[index];
    if (char === '\\') index++;
    else if (char === '"') inString = !inString;
    else if (inString) continue;
    else if (char === '{' || char === '[') closers.push(char === '{' ? '}' : ']');
    else if (char === ',' || char === '}' || char === ']') {
      if (closers.length <= SALVAGED_DEPTH) whole = { length: index, closers: closers.toReversed().join('') };
      if (char !== ',') closers.pop();
    }
  }
  return text.slice(0, whole.length) + whole.closers;
}

/** Never throws: what cannot be read is left out. */
export function parsePayload(text: string): object {
  return asObject(tryParseJson(text) ?? tryParseJson(closeCutJson(text)));
}

/** Returns as soon as the object is whole, the input ends or the deadline passes, so an open pipe holds nothing up. */
export async function readPayload(input: AsyncIterable<Buffer>, deadlineMs = PAYLOAD_DEADLINE_MS): Promise<object> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  const text = (): string => Buffer.concat(chunks).toString('utf8', 0, MAX_PAYLOAD_BYTES);

  async function readUntilWhole(): Promise<unknown> {
    for await (const chunk of input) {
      // The excess is read and dropped, so that the client can finish writing.
      if (bytes >= MAX_PAYLOAD_BYTES) continue;
      chunks.push(chunk);
      bytes += chunk.length;
      const whole = /\}\s*$/.test(chunk.subarray(-4).toString()) && tryParseJson(text());
      if (whole) return whole;
    }
  }

  const reading = readUntilWhole().catch(() => undefined);
  const whole = await waitAtMost(deadlineMs, reading);
  return whole ? asObject(whole) : parsePayload(text());
}
