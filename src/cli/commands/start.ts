import type { Command } from 'commander';
import type { EngineName } from '../../core/alert.ts';
import { EXIT, usageError } from '../../core/errors.ts';
import { createLog } from '../../monitor/log.ts';
import { Monitor } from '../../monitor/monitor.ts';
import { addressOf, withSavedLogin } from '../../netdata/existing/target.ts';
import { ENDING_SIGNALS } from '../../process/types.ts';
import { restartOnUpgrade } from '../../setup/services/restart-on-upgrade.ts';
import { findHome } from '../../store/home.ts';
import { type NetdataFlags, netdataTarget, PASSWORD_OPTION } from './options.ts';

/** For a clean stop, which is quick unless something hangs. Below a service's `STOP_GRACE_SECONDS`. */
const STOP_TIMEOUT_MS = 15_000;

interface Options extends NetdataFlags {
  engine: EngineName | 'auto';
  trace?: string;
}

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ENDING_SIGNALS) {
    process.on(name, () => {
      stop.abort();
      setTimeout(() => process.exit(EXIT.internal), STOP_TIMEOUT_MS).unref();
    });
  }
  // Even a crash turns the light UNKNOWN at once.
  process.on('exit', () => stop.abort());
  return stop.signal;
}

async function start({ engine, trace, ...options }: Options): Promise<void> {
  const target = await netdataTarget('start', options);
  if (target && engine === 'builtin') throw usageError('--netdata cannot go with --engine builtin.');
  restartOnUpgrade();
  const home = findHome();
  const netdata = target && addressOf(withSavedLogin(home, target));
  await new Monitor({ home, choice: engine, netdata, trace, log: createLog(home), stop: stopSignal() }).run();
}

export function define(command: Command): void {
  const engine = command.createOption('--engine <name>', 'what evaluates the rules; auto is Netdata where installed');
  command
    .addOption(engine.choices(['auto', 'netdata', 'builtin']).default('auto'))
    .option('--netdata <url>', 'also read the alerts of a Netdata that already runs our plugin')
    .option(...PASSWORD_OPTION)
    .option('--trace <file>', 'play a trace in real time in place of the machine, then hold its last state')
    .action(start);
}
