import { createReadStream } from 'node:fs';
import type { Snapshot } from '../core/snapshot.ts';
import { readTrace } from '../history/trace/read-trace.ts';
import type { SnapshotSource } from './snapshot-source.ts';
import { TracePlayer } from './trace-player.ts';

/** Throws bad input when the file has no first snapshot. The rest is read as it comes due. */
export async function traceSource(path: string): Promise<SnapshotSource> {
  const input = createReadStream(path);
  const trace = readTrace(input, path);
  const first: Snapshot = (await trace.next()).value;
  const player = new TracePlayer(first, trace);
  return { kind: 'trace', os: first.host.os, read: () => player.read(Date.now()), close: () => input.destroy() };
}
