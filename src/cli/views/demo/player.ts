// Runs the made-up machine through the real pipeline with the shipped rules. It reads and writes nothing in any home.
import { HOUR_MS, MINUTE_MS } from '../../../core/units.ts';
import type { Light, Verdict } from '../../../core/verdict.ts';
import type { Tick } from '../../../history/recorder.ts';
import { replaySnapshots } from '../../../monitor/replay.ts';
import { loadOverShipped } from '../../../rules/parser/load.ts';
import type { PretendMachine } from './machine.ts';
import type { Stage } from './stage.ts';

/** Fills the rules' windows before anything is shown. */
export const WARM_UP_MS = 11 * MINUTE_MS;

type IsDone = (tick: Tick, elapsedMs: number) => boolean;

/** Each gives the verdict at which it stopped. */
export interface Player {
  warmUp(): Promise<Verdict>;
  playFor(ms: number): Promise<Verdict>;
  playUntil(light: Light): Promise<Verdict>;
  play(isDone: IsDone): Promise<Verdict>;
}

export function playerOf(machine: PretendMachine, stage: Stage): Player {
  const ticks = replaySnapshots(machine.snapshots(), loadOverShipped());
  async function play(isDone: IsDone, isShown = true): Promise<Verdict> {
    let since: number | undefined;
    for (let tick = await ticks.next(); !tick.done; tick = await ticks.next()) {
      const { verdict } = tick.value;
      since ??= verdict.at;
      if (isDone(tick.value, verdict.at - since)) {
        if (isShown) stage.leaveGauge(verdict);
        return verdict;
      }
      if (verdict.at - since > HOUR_MS) break;
      if (isShown) await stage.moveGauge(verdict);
    }
    throw new Error('the shipped rules did not react to the incident within an hour');
  }
  return {
    play,
    warmUp: () => play((_, elapsedMs) => elapsedMs >= WARM_UP_MS, false),
    playFor: (ms) => play((_, elapsedMs) => elapsedMs >= ms),
    playUntil: (light) => play(({ verdict }) => verdict.light === light),
  };
}
