// The monitor's side of the queue: it keeps the leases of agents' commands true to their processes, and releases them.
import { existsSync, type FSWatcher, watch } from 'node:fs';
import { dirname } from 'node:path';
import { type CommandLease, isCommand, type Lease } from '../../admission/lease.ts';
import { type Ledger, sharedLedger, transact } from '../../admission/ledger.ts';
import { learnPeak } from '../../admission/peaks.ts';
import { Alarm } from '../../core/alarm.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { SECOND_MS } from '../../core/units.ts';
import type { Tick } from '../../history/recorder.ts';
import { makePrivateFolder } from '../../store/home.ts';
import type { AgentCommand } from '../commands.ts';
import type { Step, Surroundings } from '../step.ts';
import { Binder, findWholeCommands } from './bind.ts';
import { Followed, START_WITHIN_MS } from './followed.ts';

/** Looks are frequent while a command is young or another waits. */
const LOOK_EVERY_MS = { hurried: 200, usual: SECOND_MS };
/** Where a look is slow, the hurry gives way. */
const REST_PER_LOOK = 4;

export class QueueStep implements Step {
  private followed: Followed[] = [];
  private readonly binder = new Binder();
  private watcher?: FSWatcher;
  private isFollowing = false;
  private isBraking = false;
  private isClosed = false;
  /** Rung to cut the rest between two looks short. */
  private alarm = new Alarm();

  constructor(private readonly surroundings: Surroundings) {
    this.onSwitch();
  }

  onTick({ verdict }: Tick): void {
    this.isBraking = !!verdict.protect?.paused.length;
    this.startFollowing();
  }

  /** The watch only spares a new lease or a returned call the wait for the next look, so it may fail. */
  onSwitch(): void {
    this.watcher?.close();
    if (!this.surroundings.isOn()) return;
    const folder = dirname(this.surroundings.home.commandMarker);
    this.watcher = tryLook(() => {
      makePrivateFolder(folder);
      return watch(folder, { persistent: false }, () => this.wake()).on('error', () => {});
    });
  }

  close(): void {
    this.watcher?.close();
    this.isClosed = true;
    this.alarm.ring();
  }

  private wake(): void {
    this.alarm.ring();
    this.startFollowing();
  }

  private startFollowing(): void {
    const { home, onFault } = this.surroundings;
    if (this.isFollowing || !existsSync(home.commandMarker)) return;
    this.isFollowing = true;
    this.follow()
      .catch(onFault)
      .finally(() => {
        this.isFollowing = false;
      });
  }

  /** Returns when no command has a lease. */
  private async follow(): Promise<void> {
    const { home, isOn, look } = this.surroundings;
    while (isOn() && !this.isClosed) {
      // This look answers every ring so far.
      this.alarm = new Alarm();
      const lookedAt = Date.now();
      const commands = findWholeCommands(await look(), this.followed);
      const lookMs = elapsedMs(lookedAt, Date.now());
      const { over, leases } = await transact(home, (ledger) => ({
        over: this.update(ledger, commands, lookedAt),
        leases: ledger.leases,
      }));
      for (const one of over) await this.learnFrom(one);
      if (!existsSync(home.commandMarker)) return;
      const isUrgent = ({ state, since }: Lease): boolean =>
        state === 'waiting' || elapsedMs(since, lookedAt) < START_WITHIN_MS;
      const everyMs = LOOK_EVERY_MS[leases.some(isUrgent) ? 'hurried' : 'usual'];
      const restMs = Math.max(everyMs, Math.min(REST_PER_LOOK * lookMs, LOOK_EVERY_MS.usual));
      await this.alarm.sleep(restMs);
    }
    await transact(home, (ledger) => {
      ledger.leases = ledger.leases.filter((lease) => !isCommand(lease));
    });
  }

  /** Returns the commands whose leases it has released. */
  private update(ledger: Ledger, commands: AgentCommand[], lookedAt: number): Followed[] {
    const leases = ledger.leases.filter(isCommand);
    const follow = (lease: CommandLease): Followed =>
      Object.assign(this.followed.find((one) => one.lease.id === lease.id) ?? new Followed(lease), { lease });
    this.followed = leases.filter(({ state }) => state !== 'waiting').map(follow);
    const hooks = leases.map(({ command }) => command.hook);
    this.binder.bind(this.followed, commands, hooks, lookedAt);
    for (const one of this.followed) one.measure(ledger.now, this.isBraking);
    const waiting = leases.filter(({ state }) => state === 'waiting');
    const over = this.followed.filter((one) => one.isOver(lookedAt, waiting));
    ledger.leases = ledger.leases.filter((lease) => !over.some((one) => one.lease === lease));
    return over;
  }

  private async learnFrom(one: Followed): Promise<void> {
    const { home } = this.surroundings;
    const { lease, peak, isUnsure } = one;
    if (!isUnsure)
      await learnPeak(home, sharedLedger(home), lease.command.estimate, {
        peakBytes: peak.bytes,
        isWhole: one.isWhole(),
      });
  }
}
