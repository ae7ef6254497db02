import type { Command } from 'commander';
import { ALERT_PREFIX, shortAlertName } from '../../core/alert.ts';
import { usageError } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { sameWord, spellingAdvice } from '../../core/spelling.ts';
import { DAY_MS, formatDuration, HOUR_MS } from '../../core/units.ts';
import type { Reason } from '../../core/verdict.ts';
import { changeHome } from '../../monitor/change-home.ts';
import { ruleSetInForce } from '../../rules/parser/load.ts';
import { isFeeder } from '../../rules/parser/rule.ts';
import { findHome, type Home } from '../../store/home.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';
import { changeSilences, readSilences } from '../../store/light/silences.ts';
import { lightToCover } from '../../verdict/snooze.ts';
import { durationOption } from './options.ts';

const DEFAULT_MS = 2 * HOUR_MS;
const LONGEST_MS = 365 * DAY_MS;

const litOrSnoozed = (home: Home) => [...readVerdict(home.verdict).reasons, ...readSilences(home).snoozed];

/** The verdict's own alerts count too: a Netdata that we did not start may have rules that we cannot see. */
function alertNames(home: Home): string[] {
  const ruled = ruleSetInForce(home).rules.filter((rule) => !isFeeder(rule));
  return [...new Set([...ruled.map(({ name }) => name), ...litOrSnoozed(home).map(({ alert }) => alert)])].sort();
}

function findAlert(typed: string, names: string[]): string {
  const found = sameWord(typed, names) ?? sameWord(`${ALERT_PREFIX}${typed}`, names);
  if (found) return found;
  const advice = spellingAdvice(shortAlertName(typed.toLowerCase()), names.map(shortAlertName));
  throw usageError(`there is no alert named "${printable(typed, 80)}"; ${advice}`);
}

const COVERS: Record<Reason['light'], string> = {
  YELLOW: 'This covers YELLOW only: if it turns RED, so does the light.',
  RED: 'This covers RED too: however bad it gets, it will not colour the light.',
};

async function snooze(typed: string, { for: forMs = DEFAULT_MS, undo }: { for?: number; undo?: boolean }) {
  if (forMs <= 0 || forMs > LONGEST_MS) throw usageError('--for must be above 0 and at most 365d.');
  const home = findHome();
  const alert = findAlert(typed, alertNames(home));
  const until = undo ? undefined : Date.now() + forMs;
  const light = lightToCover(alert, litOrSnoozed(home));
  await changeHome(
    home,
    () =>
      changeSilences(home, ({ snoozed, kept }) => ({
        snoozed: [...snoozed.filter((entry) => entry.alert !== alert), ...(until ? [{ alert, until, light }] : [])],
        kept,
      })),
    ({ silenced, off }) => off || silenced?.snoozed.find((entry) => entry.alert === alert)?.until === until,
  );
  const done = `${alert} is snoozed for ${formatDuration(forMs)}. Undo: mac-pressure snooze ${alert} --undo`;
  console.log(undo ? `${alert} is no longer snoozed.` : `${done}\n${COVERS[light]}`);
}

export function define(command: Command): void {
  command
    .argument('<alert>', `its name as the check prints it; ${ALERT_PREFIX} may be left out`)
    .option('--for <duration>', `how long (default: ${DEFAULT_MS / HOUR_MS}h)`, durationOption)
    .addOption(command.createOption('--undo', 'end the snooze now').conflicts('for'))
    .action(snooze);
}
