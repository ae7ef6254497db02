// A made-up machine. It only produces snapshots: what they mean is left to the real signals, rules and verdict.

import { CLIENT_IDS, type ClientId } from '../../../clients/index.ts';
import type { ProcessKind } from '../../../core/kinds.ts';
import { sumOf } from '../../../core/lists.ts';
import type { ProcessReading, SessionReading, Snapshot } from '../../../core/snapshot.ts';
import { GiB, HOUR_MS, MiB, SECOND_MS } from '../../../core/units.ts';
import { TICK_MS } from '../../../monitor/snapshot-source.ts';
import { memoryOf } from '../../../process/tree.ts';

const MACHINE = { os: 'linux', cores: 8, ramBytes: 16 * GiB, uid: 1000 } as const;
const KERNEL_BYTES = GiB;
const WORKERS = 4;
const SHELL_PID = 7000;
const LEAK_BYTES_PER_SECOND = 12 * MiB;

const [FIRST_CLIENT, SECOND_CLIENT] = CLIENT_IDS as [ClientId, ClientId];
export const SHOP: SessionReading = { pid: 4100, client: SECOND_CLIENT, project: 'shop' };
export const BLOG: SessionReading = { pid: 5200, client: FIRST_CLIENT, project: 'blog' };

interface Program {
  reading: ProcessReading;
  cores: number;
}

export class PretendMachine {
  private at: number;
  private programs: Program[] = [];
  private busySeconds = 0;
  private isLeaking = false;
  private paused: number[] = [];

  constructor(at: number) {
    this.at = at;
    const startedAt = at - HOUR_MS;
    this.start(900, 'firefox', 'browser', 2600, { startedAt });
    this.start(1200, 'code', 'editor', 1100, { startedAt });
    this.start(SHOP.pid, SHOP.client, 'agent', 350, { startedAt });
    this.start(BLOG.pid, BLOG.client, 'agent', 450, { startedAt });
  }

  private start(pid: number, name: string, kind: ProcessKind, mebibytes: number, more: Partial<ProcessReading>): void {
    const usage = { cpuSeconds: 0, memoryBytes: mebibytes * MiB };
    const reading = { pid, ppid: 1, uid: MACHINE.uid, startedAt: this.at, name, kind, ...usage, ...more };
    this.programs.push({ reading, cores: kind === 'test' ? 0.3 : 0.1 });
  }

  startTests(): void {
    for (let n = 1; n <= WORKERS; n++) {
      this.start(6000 + n, 'node', 'test', 120, { ppid: SHOP.pid, owner: SHOP.pid, tool: 'vitest' });
    }
  }

  /** The session goes, and its workers stay and swell. */
  abandonTests(): void {
    this.end([SHOP.pid]);
    this.isLeaking = true;
  }

  /** A command that its agent waits for: a shell, and below it workers that swell from the start. */
  startLeakingCommand(): void {
    const command = { owner: BLOG.pid, pgid: SHELL_PID };
    this.start(SHELL_PID, 'bash', 'shell', 4, { ...command, ppid: BLOG.pid });
    for (let n = 1; n <= WORKERS; n++) {
      this.start(SHELL_PID + n, 'node', 'test', 120, { ...command, ppid: SHELL_PID, tool: 'jest' });
    }
    this.isLeaking = true;
  }

  /** All others run. */
  keepPaused(pids: number[]): void {
    this.paused = pids;
  }

  end(pids: number[]): void {
    this.programs = this.programs.filter(({ reading }) => !pids.includes(reading.pid));
    for (const program of this.programs) {
      if (pids.includes(program.reading.ppid)) program.reading = { ...program.reading, ppid: 1 };
    }
  }

  private tick(): Snapshot {
    const seconds = TICK_MS / SECOND_MS;
    this.at += TICK_MS;
    const running = this.programs.filter(({ reading }) => !this.paused.includes(reading.pid));
    for (const program of running) {
      const { kind, cpuSeconds, memoryBytes } = program.reading;
      const leaked = this.isLeaking && kind === 'test' ? LEAK_BYTES_PER_SECOND * seconds : 0;
      const usage = { cpuSeconds: cpuSeconds + program.cores * seconds, memoryBytes: memoryBytes + leaked };
      program.reading = { ...program.reading, ...usage };
    }
    const processes = this.programs.map(({ reading }) => reading);
    const cores = sumOf(running, (program) => program.cores);
    const usedBytes = Math.min(MACHINE.ramBytes, KERNEL_BYTES + memoryOf(processes));
    const calm = {
      swapUsedBytes: 0,
      swapFreeBytes: 0,
      swapInBytes: 0,
      swapOutBytes: 0,
      stallSeconds: 0,
      ioStallSeconds: 0,
    };
    this.busySeconds += cores * seconds;
    return {
      v: 1,
      at: this.at,
      host: MACHINE,
      cpu: { busySeconds: this.busySeconds, load1: cores },
      memory: { usedBytes, availableBytes: MACHINE.ramBytes - usedBytes, wiredBytes: KERNEL_BYTES / 2, ...calm },
      disk: { totalBytes: 500 * GiB, freeBytes: 200 * GiB },
      limits: { processes: { used: 400, max: 60_000 }, ptys: { used: 6, max: 4096 } },
      processes,
      sessions: [SHOP, BLOG]
        .filter(({ pid }) => processes.some((process) => process.pid === pid))
        .map((session) => ({ ...session, lastActiveAt: this.at })),
    };
  }

  /** Without end. Each is made only when asked for, so it shows what was done to the machine since the last. */
  *snapshots(): Generator<Snapshot> {
    for (;;) yield this.tick();
  }
}
