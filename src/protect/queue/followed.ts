// One admitted command as the monitor sees it: its processes, its size, and when its lease is over. Pure.

import type { CommandLease } from '../../admission/lease.ts';
import { RunningPeak, WHOLE_RUN_MS } from '../../admission/peaks.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { sumOf } from '../../core/lists.ts';
import { isSameSession } from '../../core/session.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import type { AgentCommand } from '../commands.ts';
import { idOf } from '../commands.ts';

/** A command that has not appeared by then was denied, or waits for the person. */
export const START_WITHIN_MS = 10 * SECOND_MS;
/** The same, once its session has gone on to another command. */
const SUPERSEDED_MS = 3 * SECOND_MS;
/**
 * How long it must not grow before it counts as having shown its size. A known peak may come late, as a link does.
 * Shorter than under `run`, since a guess here is up to half the RAM, and nobody asked for the reservation.
 */
const LEVEL_MS = { guess: 5 * SECOND_MS, known: 30 * SECOND_MS };
/** What neither grows nor computes for this long is a watcher, for whose end nobody should wait. */
const IDLE_MS = MINUTE_MS;
const IDLE_CPU_SECONDS = 2;
/** Nor for what computes for this long without growing. */
const ENDLESS_MS = 10 * MINUTE_MS;
/** For a call that has returned. A shorter one may have had nothing to do. */
const RETURNED_RUN_MS = SECOND_MS;

export class Followed {
  /** As of the last look. */
  commands: AgentCommand[] = [];
  readonly peak: RunningPeak;
  /** Its processes could as well have been another lease's, so nothing is learned from them. */
  isUnsure = false;
  private lastSeenAt = 0;
  private members = new Set<string>();
  private computed = { cpuSeconds: 0, at: 0 };

  constructor(public lease: CommandLease) {
    this.peak = new RunningPeak(lease.since);
  }

  /** By any member, since a worker whose parent has ended is a command of its own. */
  has({ members }: AgentCommand): boolean {
    return members.some((member) => this.members.has(idOf(member)));
  }

  /** Brings the lease up to date with `commands`. While the brake has paused something, stillness means nothing. */
  measure(now: number, isBraking: boolean): void {
    const { lease, commands } = this;
    const members = commands.flatMap((command) => command.members);
    this.members = new Set(members.map(idOf));
    lease.seenAt = now;
    lease.heldBytes = sumOf(commands, ({ bytes }) => bytes);
    if (commands.length === 0) return;
    lease.command.tops = commands.map(({ key }) => key);
    this.peak.see(lease.heldBytes, now, isBraking);
    this.lastSeenAt = now;
    const cpuSeconds = sumOf(members, ({ reading }) => reading.cpuSeconds);
    // The sum also falls, as workers end.
    if (Math.abs(cpuSeconds - this.computed.cpuSeconds) >= IDLE_CPU_SECONDS) this.computed = { cpuSeconds, at: now };

    const { bytes, isGuess } = lease.command.estimate;
    lease.expectedBytes = this.peak.expectedBytes(bytes, LEVEL_MS[isGuess ? 'guess' : 'known'], now);
  }

  /** The command has ended or never began, or it has shown its size and will not end. */
  isOver(now: number, waiting: CommandLease[] = []): boolean {
    const { lease, commands, peak, computed } = this;
    if (commands.length === 0) {
      const hasGoneOn = waiting.some(({ command }) => isSameSession(command.session, lease.command.session));
      return !!lease.command.outcome || elapsedMs(lease.since, now) >= (hasGoneOn ? SUPERSEDED_MS : START_WITHIN_MS);
    }
    const serves = commands.some(({ members }) => members.some(({ reading }) => reading.kind === 'server'));
    // A test may start a server too, but its tool call does not return before its end.
    const serverMs = lease.command.outcome ? LEVEL_MS.guess : IDLE_MS;
    if (elapsedMs(peak.grownAt, now) >= (serves ? serverMs : ENDLESS_MS)) return true;
    return elapsedMs(Math.max(peak.grownAt, computed.at), now) >= IDLE_MS;
  }

  /** Whether its peak may lower the estimate, and not only raise it. */
  isWhole(): boolean {
    const { since, command } = this.lease;
    return this.lastSeenAt - since >= (command.outcome === 'returned' ? RETURNED_RUN_MS : WHOLE_RUN_MS);
  }
}
