import { codeOf } from '../../core/errors.ts';
import type { ProcessFacts } from '../facts.ts';
import { type Kernel, realKernel } from './kernel.ts';
import { findObstacle, type Obstacle, readSender, type Target } from './verify.ts';

export type Delivery = 'sent' | Obstacle;

export function readTargets(targets: Target[], kernel: Kernel): Map<number, ProcessFacts> {
  return new Map(kernel.read(targets.map(({ pid }) => pid)).map((facts) => [facts.pid, facts]));
}

/** In the order of `targets`: what stands against signalling each now. */
export function findObstacles(targets: Target[], kernel: Kernel): (Obstacle | undefined)[] {
  try {
    const sender = readSender(kernel);
    const table = readTargets(targets, kernel);
    return targets.map((target) => findObstacle(target, table.get(target.pid), sender));
  } catch {
    return targets.map(() => 'forbidden');
  }
}

function deliver(pid: number, name: NodeJS.Signals, kernel: Kernel): Delivery {
  try {
    kernel.send(pid, name);
    return 'sent';
  } catch (error) {
    return codeOf(error) === 'ESRCH' ? 'gone' : 'forbidden';
  }
}

/** Signals each target that is still the process that it was, in order and with no look in between. Never throws. */
export function signalAll<T extends Target>(
  targets: T[],
  name: NodeJS.Signals | ((target: T) => NodeJS.Signals),
  kernel = realKernel,
): Delivery[] {
  const names = targets.map((target) => (typeof name === 'string' ? name : name(target)));
  const obstacles = findObstacles(targets, kernel);
  return targets.map(({ pid }, index) => obstacles[index] ?? deliver(pid, names[index] as NodeJS.Signals, kernel));
}
