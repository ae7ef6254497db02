import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { DAY_MS, SECOND_MS } from '../../core/units.ts';
import { Probe } from '../../probe/probe.ts';
import { findHome } from '../../store/home.ts';
import { writeAndDrain } from '../views/terminal.ts';
import { countOption, secondsOption } from './options.ts';

interface Options {
  count?: number;
  every?: number;
}

const DEFAULT_EVERY_MS = 2 * SECOND_MS;

function intervalOption(text: string): number {
  const ms = secondsOption(text);
  if (ms <= 0 || ms > DAY_MS) throw new InvalidArgumentError('Use more than 0 seconds, and a day at most.');
  return ms;
}

async function record({ count = Number.POSITIVE_INFINITY, every = DEFAULT_EVERY_MS }: Options): Promise<void> {
  const probe = new Probe({ home: findHome(), readOnly: true, firstWaitMs: 6 * SECOND_MS });
  try {
    for (let taken = 1; taken <= count; taken++) {
      const nextAt = performance.now() + every;
      // Every line is whole, so any part of a trace can be replayed or attached to a report.
      await writeAndDrain(`${JSON.stringify(await probe.read({ processes: true }))}\n`);
      if (taken < count) await sleep(Math.max(0, nextAt - performance.now()));
    }
  } finally {
    probe.close();
  }
}

export function define(command: Command): void {
  command
    .option('--count <n>', 'stop after this many snapshots (default: until interrupted)', countOption)
    .option('--every <seconds>', `time between snapshots (default: ${DEFAULT_EVERY_MS / SECOND_MS})`, intervalOption)
    .action(record);
}
