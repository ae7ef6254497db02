// The part of `report` that tells how to tune an alert which is lit too often.
import { basename, join } from 'node:path';
import { tryLook } from '../../core/errors.ts';
import { printable, shellWord } from '../../core/safe-text.ts';
import { formatDuration } from '../../core/units.ts';
import type { Report } from '../../history/report/report.ts';
import type { AlertTotal } from '../../history/report/totals.ts';
import { loadOverShipped } from '../../rules/parser/load.ts';
import type { Home } from '../../store/home.ts';

export const percent = (share: number): string =>
  share > 0 && share < 0.0005 ? '<0.1%' : `${(share * 100).toFixed(1)}%`;

export const exportCommand = (source: Report['source'], episodeId = 'recent'): string =>
  `mac-pressure report${source === 'trace' ? ' --trace' : ''} --export ${episodeId}`;

/** `undefined` when the rule is gone, or the user's rules are broken. */
function ruleFileOf(alert: string, home: Home): string | undefined {
  return tryLook(() => {
    const rules = loadOverShipped(home.rules);
    return rules.find(({ name }) => name === alert)?.places.name?.replace(/:\d+$/, '');
  });
}

function tuningSteps(alert: string, report: Report, home: Home): string[] {
  const file = ruleFileOf(alert, home);
  if (!file) return [];
  const episode = [...report.longestEpisodes, ...report.latestEpisodes].find(
    ({ alerts, exportable }) => exportable && alerts.includes(alert),
  );
  const trial = shellWord(join('try', basename(file)));
  return [
    '    If they are harmless, try another bar:',
    `      ${exportCommand(report.source, episode?.id)} > noise.jsonl`,
    `      mkdir -p try && cp ${shellWord(file)} try/`,
    `      $EDITOR ${trial} && mac-pressure replay noise.jsonl --rules try`,
    `      mkdir -p ${shellWord(home.rules)} && cp ${trial} ${shellWord(home.rules)}/`,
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
