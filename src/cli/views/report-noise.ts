// The part of `report` that tells how to tune an alert which is lit too often.
import { shortAlertName } from '../../core/alert.ts';
import { tryLook } from '../../core/errors.ts';
import { printable, shellWord } from '../../core/safe-text.ts';
import { formatDuration } from '../../core/units.ts';
import type { Report } from '../../history/report/report.ts';
import type { AlertTotal } from '../../history/report/totals.ts';
import { barsOfAlert, THRESHOLD_COMMAND } from '../../rules/bar-effect.ts';
import { fileOf } from '../../rules/parser/layers.ts';
import { loadRuleSet } from '../../rules/parser/load.ts';
import type { Home } from '../../store/home.ts';
import { figureOf } from './threshold.ts';

export const percent = (share: number): string =>
  share > 0 && share < 0.0005 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;

export const exportCommand = (source: Report['source'], episodeId = 'recent'): string =>
  `mac-pressure report${source === 'trace' ? ' --trace' : ''} --export ${episodeId}`;

/** `undefined` when the rule is gone, or the user's rules are broken. */
function moveStep(alert: string, home: Home): string | undefined {
  const set = tryLook(() => loadRuleSet(home.rules));
  const rule = set?.rules.find(({ name }) => name === alert);
  if (!set || !rule) return undefined;
  const bars = barsOfAlert(alert, set);
  const bar = bars.find(({ name }) => name.includes('yellow')) ?? bars[0];
  if (!bar) return `$EDITOR ${shellWord(fileOf(rule.places.name))}`;
  const others = bars.length > 1 ? `; all its bars: ${THRESHOLD_COMMAND} ${shortAlertName(alert)}` : '';
  return `${THRESHOLD_COMMAND} ${bar.name} VALUE  # now ${figureOf(bar, bar.value)}${others}`;
}

function tuningSteps(alert: string, report: Report, home: Home): string[] {
  const move = moveStep(alert, home);
  if (!move) return [];
  const episode = [...report.longestEpisodes, ...report.latestEpisodes].find(
    ({ alerts, exportable }) => exportable && alerts.includes(alert),
  );
  return [
    '    If they are harmless, try another bar:',
    `      ${exportCommand(report.source, episode?.id)} > noise.jsonl`,
    `      ${move}`,
    '      mac-pressure replay noise.jsonl',
  ];
}

/** What to do about an alert that people have probably stopped heeding. */
export function noiseLines({ alert, noise, share, raised }: AlertTotal, report: Report, home: Home): string[] {
  const evidence =
    noise === 'lit-too-long'
      ? `was lit ${percent(share)} of the time`
      : `was raised ${raised} times in ${formatDuration(report.watchedMs)}`;
  return [
    `  ${alert} ${evidence}.`,
    '    If its culprits are real, fix them for good.',
    ...tuningSteps(alert, report, home),
    `    For now: mac-pressure snooze ${shellWord(alert)} --for 1d`,
  ].map((line) => printable(line, 2000));
}
