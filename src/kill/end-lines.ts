// Ends a kill's targets, with the rest of their lines as Ctrl-C would.
import type { ListedProcess } from '../core/verdict.ts';
import type { Kernel } from '../process/end/kernel.ts';
import { findObstacles, signalAll } from '../process/end/signal.ts';
import { awaitExits, CONFIRM_MS, type Outcome, terminate } from '../process/end/terminate.ts';
import type { KnockOn } from './knock-on.ts';

export async function endLines(
  targets: ListedProcess[],
  lines: KnockOn[],
  kernel: Kernel,
): Promise<Map<ListedProcess, Outcome>> {
  const obstacles = findObstacles(targets, kernel);
  const trapping = lines.flatMap((line) => line.trapping);
  const scripts = [...lines.flatMap((line) => line.scripts), ...trapping];
  // No script is waited for yet: one with a trap runs that only once its command has ended.
  for (const script of scripts) signalAll([script], script.signal, kernel);
  for (const { readers, prompts } of lines) {
    signalAll(readers, 'SIGTERM', kernel);
    signalAll(prompts, 'SIGINT', kernel);
  }
  const last = targets.filter(({ pid }) => trapping.some((script) => script.pid === pid));
  const endings = await terminate(
    targets.filter((target) => !last.includes(target)),
    { kernel },
  );
  // Only now, or the target would seem to have left by itself.
  for (const { writers } of lines) signalAll(writers, 'SIGTERM', kernel);
  await awaitExits(last, CONFIRM_MS, kernel);
  endings.push(...(await terminate(last, { kernel })));

  // The end of a script can hang up a target before our own signal comes.
  const wasTaken = (target: ListedProcess, outcome: Outcome): boolean =>
    scripts.length > 0 && !obstacles[targets.indexOf(target)] && (outcome === 'gone' || outcome === 'changed');
  return new Map(endings.map(({ target, outcome }) => [target, wasTaken(target, outcome) ? 'terminated' : outcome]));
}
