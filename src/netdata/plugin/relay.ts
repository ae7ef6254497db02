import { execFileSync } from 'node:child_process';
import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Sample } from '../../core/chart.ts';
import { tryLook } from '../../core/errors.ts';
import type { Os } from '../../core/kinds.ts';
import { ChartWriter } from './protocol.ts';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/sbin:/sbin';

/** Our end of the two pipes to netdata/mac_pressure.plugin. Nothing here ever waits. */
export class Relay {
  private readonly feed: number;
  private readonly alive: number;
  private readonly writer: ChartWriter;
  /** The rest of a sample that the pipe had no room for. Netdata must never see half a line. */
  private unsent = Buffer.alloc(0);

  constructor(folder: string, os: Os) {
    const [feed, alive] = [join(folder, 'feed'), join(folder, 'alive')];
    // Node cannot make a named pipe, and execa would add several MiB to the monitor.
    execFileSync('mkfifo', ['-m', '600', feed, alive], { env: { PATH: `${SYSTEM_PATH}:${process.env.PATH}` } });
    this.feed = openSync(feed, constants.O_RDWR | constants.O_NONBLOCK);
    this.alive = openSync(alive, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writer = new ChartWriter(os);
  }

  /** An empty pipe reads as ended when nobody holds it, and as "try again" when somebody does. */
  hasPlugin(): boolean {
    return tryLook(() => readSync(this.alive, Buffer.alloc(1)) > 0) ?? true;
  }

  /** Drops the sample when the plugin is not reading: Netdata would take a backlog for the present. */
  send(sample: Sample): void {
    if (!this.hasPlugin()) return;
    if (this.unsent.length === 0) this.unsent = Buffer.from(this.writer.lines(sample));
    try {
      this.unsent = this.unsent.subarray(writeSync(this.feed, this.unsent));
    } catch {
      // The pipe is full, which the poll of Netdata will show as a stall.
    }
  }

  close(): void {
    closeSync(this.feed);
    closeSync(this.alive);
  }
}
