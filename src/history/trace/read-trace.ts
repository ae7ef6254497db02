import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { badInput, messageOf, UserError } from '../../core/errors.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { MiB } from '../../core/units.ts';
import { parseSnapshot } from './parse-line.ts';
import { TraceCheck } from './plausibility.ts';

/** About 70,000 processes. */
const MAX_LINE_BYTES = 16 * MiB;
const NEWLINE = 0x0a;

/** `-` is standard input. */
export async function* openTrace(path: string): AsyncGenerator<Snapshot> {
  if (path === '-') yield* readTrace(process.stdin, 'standard input');
  else yield* readTrace(createReadStream(path, { highWaterMark: MiB }), path);
}

/** Streams a trace's snapshots. Throws bad input that names the trace, the line and the cause. */
export async function* readTrace(input: Readable, name: string): AsyncGenerator<Snapshot> {
  let lineNumber = 0;
  let last: Snapshot | undefined;
  const check = new TraceCheck();
  for await (const line of linesOf(input, name)) {
    lineNumber += 1;
    // Trimming also takes off a byte order mark and a carriage return.
    const text = line.trim();
    if (!text) continue;
    const place = `${name}, line ${lineNumber}`;
    last = parseSnapshot(text, place, last?.host);
    const fault = check.faultOf(last);
    if (fault) throw badInput(`${place}: ${fault}`);
    yield last;
  }
  if (!last) throw badInput(`${name}: it holds no snapshot; make a trace with mac-pressure record`);
}

/** Not `node:readline`, which would hold a line of any length in memory. */
async function* linesOf(input: Readable, name: string): AsyncGenerator<string> {
  let pending: Buffer[] = [];
  let pendingBytes = 0;
  let lineNumber = 1;
  const hold = (part: Buffer): void => {
    pending.push(part);
    pendingBytes += part.length;
    if (pendingBytes > MAX_LINE_BYTES)
      throw badInput(`${name}, line ${lineNumber}: it is over ${MAX_LINE_BYTES / MiB} MiB`);
  };
  const take = (): string => {
    const line = (pending.length === 1 ? (pending[0] as Buffer) : Buffer.concat(pending)).toString();
    [pending, pendingBytes, lineNumber] = [[], 0, lineNumber + 1];
    return line;
  };
  try {
    for await (const data of input) {
      const chunk: Buffer = typeof data === 'string' ? Buffer.from(data) : data;
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        hold(chunk.subarray(start, end));
        start = end + 1;
        yield take();
      }
      hold(chunk.subarray(start));
    }
  } catch (error) {
    throw error instanceof UserError ? error : badInput(`${name}: cannot read it: ${messageOf(error)}`);
  }
  yield take();
}
