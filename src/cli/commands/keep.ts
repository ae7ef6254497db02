import type { Command } from 'commander';
import { badInput, messageOf, refusal } from '../../core/errors.ts';
import type { ListedProcess } from '../../core/verdict.ts';
import { changeHome } from '../../monitor/change-home.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { readLiving } from '../../process/identity.ts';
import { findHome } from '../../store/home.ts';
import { changeSilences } from '../../store/light/silences.ts';
import { countOption } from './options.ts';

function look(pid: number): ProcessFacts | undefined {
  try {
    return readLiving(pid);
  } catch (error) {
    throw refusal(
      `cannot look at PID ${pid} (${messageOf(error)}). In an agent's sandbox, ask the person to run this.`,
    );
  }
}

function listed(pid: number): ListedProcess {
  const facts = look(pid);
  if (!facts) throw badInput(`no running process has PID ${pid}.`);
  return { pid, startedAt: facts.startedAt, name: facts.name, identity: facts.identity };
}

async function keep(pid: number, { undo }: { undo?: boolean }): Promise<void> {
  const home = findHome();
  const added = undo ? [] : [listed(pid)];
  await changeHome(
    home,
    () =>
      changeSilences(home, ({ snoozed, kept }) => ({
        snoozed,
        kept: [...kept.filter((entry) => entry.pid !== pid), ...added],
      })),
    ({ silenced, off, source }) =>
      off || source === 'trace' || Boolean(silenced?.kept.some((entry) => entry.pid === pid)) === !undo,
  );
  if (undo) console.log(`PID ${pid} is no longer kept.`);
  else console.log(`${added[0]?.name} (PID ${pid}) is kept until it exits. Undo: mac-pressure keep ${pid} --undo`);
}

export function define(command: Command): void {
  command
    .argument('<pid>', 'it raises no runaway alert, and is never offered for a kill', countOption)
    .option('--undo', 'stop keeping it')
    .action(keep);
}
