import type { Command } from 'commander';
import { isFeeder } from '../../engine/rules/rule.ts';
import { findHome, type Home } from '../../host/home.ts';
import { readVerdict } from '../../host/read-verdict.ts';
import { changeSilences, readSilences } from '../../host/silences.ts';
import { nearestWord, sameWord } from '../../host/yaml/spelling.ts';
import { usageError } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { DAY_MS, formatDuration, HOUR_MS } from '../../model/units.ts';
import { rulesInForce } from '../../monitor/rule-source.ts';
import { awaitMonitor, changingHome } from '../await-monitor.ts';
import { durationOption } from '../options.ts';

const PREFIX = 'mac_pressure_';
const DEFAULT_MS = 2 * HOUR_MS;
const LONGEST_MS = 365 * DAY_MS;

const shortName = (name: string): string => (name.toLowerCase().startsWith(PREFIX) ? name.slice(PREFIX.length) : name);

/** The verdict's own alerts count too: a Netdata that we did not start may have rules that we cannot see. */
function alertNames(home: Home): string[] {
  const ruled = rulesInForce(home).rules.filter((rule) => !isFeeder(rule));
  const current = [...readVerdict(home.verdict).reasons, ...readSilences(home).snoozed];
  return [...new Set([...ruled.map(({ name }) => name), ...current.map(({ alert }) => alert)])].sort();
}

function findAlert(typed: string, names: string[]): string {
  const found = sameWord(typed, names) ?? sameWord(`${PREFIX}${typed}`, names);
  if (found) return found;
  const shortNames = names.map(shortName);
  const nearest = names[shortNames.indexOf(nearestWord(shortName(typed), shortNames) ?? '')];
  const hint = nearest ? `Did you mean ${nearest}?` : `The alerts are: ${names.join(', ')}`;
  throw usageError(`there is no alert named "${printable(typed, 80)}". ${hint}`);
}

async function snooze(typed: string, { for: forMs = DEFAULT_MS, undo }: { for?: number; undo?: boolean }) {
  if (forMs <= 0 || forMs > LONGEST_MS) throw usageError('--for must be above 0 and at most 365d.');
  const home = findHome();
  const alert = findAlert(typed, alertNames(home));
  const until = undo ? undefined : Date.now() + forMs;
  await changingHome(home, () =>
    changeSilences(home, ({ snoozed, kept }) => ({
      snoozed: [...snoozed.filter((entry) => entry.alert !== alert), ...(until ? [{ alert, until }] : [])],
      kept,
    })),
  );
  await awaitMonitor(
    home,
    ({ silenced, off }) => off || silenced?.snoozed.find((entry) => entry.alert === alert)?.until === until,
  );
  if (undo) console.log(`${alert} is no longer snoozed.`);
  else console.log(`${alert} is snoozed for ${formatDuration(forMs)}. Undo: mac-pressure snooze ${alert} --undo`);
}

export function define(command: Command): void {
  command
    .argument('<alert>', `its name as the check prints it; ${PREFIX} may be left out`)
    .option('--for <duration>', 'how long (default: 2h)', durationOption)
    .addOption(command.createOption('--undo', 'end the snooze now').conflicts('for'))
    .action(snooze);
}
