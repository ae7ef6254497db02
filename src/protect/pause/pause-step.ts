// The Pause and End steps, which carry out the brake's rules on agents' commands. Memory is read as often as the distance to
// the floor demands, and the processes only near it.

import * as z from 'zod/mini';
import type { Conditions } from '../../admission/conditions.ts';
import { leastBlamedBytes, momentOf, msToFill, msUntilFloor } from '../../admission/job/floor.ts';
import { pausedSchema, reap } from '../../admission/job/reap.ts';
import type { Moment } from '../../brake/moment.ts';
import { BrakeRules, type Candidate, type Order } from '../../brake/rules.ts';
import { ALERT_PREFIX } from '../../core/alert.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { MINUTE_MS, MiB } from '../../core/units.ts';
import { isLit } from '../../core/verdict.ts';
import type { Tick } from '../../history/recorder.ts';
import { openRoomReader } from '../../probe/machine-room.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { logTargets } from '../../store/event-log.ts';
import { stateFile } from '../../store/state-file.ts';
import { type AgentCommand, findCommands } from '../commands.ts';
import type { Step, Surroundings } from '../step.ts';
import { Pace } from './pace.ts';
import { PausedCommand } from './paused-command.ts';
import { findVictims } from './victims.ts';
import { endedDeed, leftPausedDeed, nameCommand, pausedDeed, resumedDeed, wouldPauseDeed } from './wording.ts';

const FLOOR_RULE = `${ALERT_PREFIX}brake_floor`;
/** With this much room the monitor's own ticks come soon enough. */
const TICK_SERVES_MS = 2500;
/** A command that is paused again within this time is not news. */
const RETELL_MS = MINUTE_MS;

const pausedFile = stateFile(z.object({ paused: pausedSchema }));

export const floorBytesIn = ({ alerts }: Tick['report']): number =>
  MiB * (alerts.find(({ name }) => name === FLOOR_RULE)?.value ?? 0);

/** Whether the tick's own reading shows room until the next. A Mac's available memory does not tell. */
function isFarFromFloor({ observation: { machine, readings }, report }: Tick): boolean {
  const marginBytes = (readings.memory?.availableBytes ?? 0) - floorBytesIn(report);
  return machine.os === 'linux' && msToFill(marginBytes, machine.ramBytes) >= TICK_SERVES_MS;
}

export const candidateOf = (command: AgentCommand): Candidate => ({
  key: command.key,
  bytes: command.bytes,
  startedAt: command.top.reading.startedAt,
  isEndable: findVictims(command).length > 0,
});

export class PauseStep implements Step {
  private readonly roomReader = openRoomReader();
  private rules = new BrakeRules();
  private readonly inHand = new Map<string, PausedCommand>();
  private readonly ending = new Set<string>();
  private readonly toldAt = new Map<string, number>();
  private tick?: Tick;
  private readonly pace = new Pace();
  private timer?: NodeJS.Timeout;
  private isLooking = false;
  private isClosed = false;
  private savedText = '[]';

  constructor(private readonly surroundings: Surroundings) {
    const left = pausedFile.read(surroundings.home.pausedProcesses)?.paused ?? [];
    this.savedText = JSON.stringify(left);
    reap({ paused: left }).then(() => this.save(), surroundings.onFault);
  }

  onTick(tick: Tick): void {
    this.tick = tick;
    if (!this.timer && !this.isLooking && (this.inHand.size > 0 || !isFarFromFloor(tick))) void this.look();
  }

  onSwitch(): void {
    this.releaseAll('protect was switched off');
    this.rules = new BrakeRules();
    this.toldAt.clear();
  }

  listPaused(): string[] {
    return Array.from(this.inHand.values(), ({ command }) => nameCommand(command));
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.timer);
    this.releaseAll('the monitor has stopped');
    this.roomReader.close();
  }

  /** Never rejects. After a fault, or without a reading, nothing stays paused. */
  private async look(): Promise<void> {
    this.timer = undefined;
    this.isLooking = true;
    let nextMs = Number.POSITIVE_INFINITY;
    try {
      nextMs = await this.lookOnce(this.tick as Tick);
    } catch (error) {
      this.surroundings.onFault(error);
      this.releaseAll('the brake met a fault');
      this.rules = new BrakeRules();
    }
    this.isLooking = false;
    if (nextMs < TICK_SERVES_MS && !this.isClosed) this.timer = setTimeout(() => void this.look(), nextMs).unref();
  }

  /** Returns how long until the next look. */
  private async lookOnce({ report, verdict, observation }: Tick): Promise<number> {
    const floorBytes = floorBytesIn(report);
    const { memory } = observation.readings;
    // On a Mac each look starts a command, which is not worth it for a dry run on a calm machine.
    const isWorthIt = this.surroundings.isOn() || isLit(verdict.light) || observation.machine.os === 'linux';
    if (this.inHand.size === 0 && !(floorBytes > 0 && memory && isWorthIt)) return Number.POSITIVE_INFINITY;

    const read = (): [Moment, Conditions] => {
      const conditions = { verdict, room: this.roomReader.read() };
      return [momentOf(conditions, floorBytes, Date.now()), conditions];
    };
    const [moment, conditions] = read();
    if (this.pace.isScanDue(moment, this.inHand.size > 0)) {
      const processes = await this.surroundings.look();
      if (!this.isClosed) await this.act(...read(), processes);
    }
    return this.pace.nextLookMs(msUntilFloor(conditions, floorBytes));
  }

  private async act(moment: Moment, conditions: Conditions, processes: WatchedProcess[]): Promise<void> {
    const { protect, run } = this.surroundings.getConfig();
    const found = findCommands(processes).filter(({ key }) => !this.ending.has(key));
    const commands = new Map(found.map((command) => [command.key, command]));
    for (const [key, held] of [...this.inHand]) {
      const command = commands.get(key);
      if (command) Object.assign(held, { command, all: processes });
      if (command && !held.wasSignalled(moment.at)) continue;
      // Without a command it has exited or is now kept. Or it has lost its first process, and the rest are new commands.
      const heirs = command ? [] : found.filter((one) => !this.inHand.has(one.key) && held.holds(one.top));
      this.release(key);
      for (const heir of heirs) {
        this.rules.passOn(key, heir.key);
        this.pause(heir, processes);
      }
      this.rules.forget(key);
    }
    const orders = this.rules.decide(moment, found.map(candidateOf), {
      endAfterMs: protect.endAfter,
      othersMs: run.maxPause,
      leastEndedBytes: leastBlamedBytes(conditions, moment.floorBytes),
      isEnding: this.ending.size > 0,
      heldBytesOf: (key) => this.inHand.get(key)?.readHeldBytes(),
    });
    for (const order of orders) {
      const command = commands.get(order.key) as AgentCommand;
      if (this.surroundings.isOn()) await this.carryOut(order, command, moment, processes);
      else if (order.action === 'pause' && this.isNews(order.key, moment))
        this.surroundings.tell(wouldPauseDeed(command, moment, candidateOf(command).isEndable));
    }
    this.save();
  }

  private async carryOut(order: Order, command: AgentCommand, moment: Moment, all: WatchedProcess[]): Promise<void> {
    const { tell, onFault } = this.surroundings;
    const { key } = order;
    const held = this.inHand.get(key) as PausedCommand;
    if (order.action === 'pause') {
      this.pause(command, all);
      if (this.isNews(key, moment)) tell(pausedDeed(command, moment));
    } else if (order.action === 'slice') {
      await held.runFor(order.ms, () => this.inHand.get(key) === held);
    } else if (order.action === 'resume') {
      this.release(key);
      if (order.why === 'turn') return;
      tell(resumedDeed(command, moment.at, 'there is room again'));
      // Otherwise the last word on a command that is paused anew would be that it runs.
      this.toldAt.delete(key);
    } else if (order.action === 'call-person') {
      tell(leftPausedDeed(command, moment));
    } else if (order.action === 'end') {
      const victims = findVictims(command);
      logTargets(
        this.surroundings.home,
        victims.map(({ reading }) => reading),
      );
      // First, since the agent's next hook comes as soon as the command is gone.
      tell(endedDeed(command, moment, victims));
      this.inHand.delete(key);
      this.ending.add(key);
      held
        .end(victims, order.withinMs)
        .catch(onFault)
        .finally(() => this.ending.delete(key));
    }
  }

  private pause(command: AgentCommand, all: WatchedProcess[]): void {
    const held = new PausedCommand(command, all);
    this.inHand.set(command.key, held);
    held.pause();
    this.save();
  }

  private isNews(key: string, { at }: Moment): boolean {
    for (const [known, toldAt] of this.toldAt) if (elapsedMs(toldAt, at) > RETELL_MS) this.toldAt.delete(known);
    const isNews = !this.toldAt.has(key);
    this.toldAt.set(key, at);
    return isNews;
  }

  private release(key: string): void {
    this.inHand.get(key)?.release().catch(this.surroundings.onFault);
    this.inHand.delete(key);
  }

  private releaseAll(why: string): void {
    for (const [key, { command }] of this.inHand) {
      this.release(key);
      this.surroundings.tell(resumedDeed(command, Date.now(), why));
    }
    this.save();
  }

  private save(): void {
    const paused = [...this.inHand.values()].flatMap((held) => held.paused);
    const text = JSON.stringify(paused);
    if (text !== this.savedText && pausedFile.tryWrite(this.surroundings.home.pausedProcesses, { paused }))
      this.savedText = text;
  }
}
