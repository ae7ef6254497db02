import { shortAlertName } from '../../core/alert.ts';
import { printable } from '../../core/safe-text.ts';
import { formatDuration, formatMoment, plural } from '../../core/units.ts';
import { LIGHTS } from '../../core/verdict.ts';
import type { Report, ReportedEpisode } from '../../history/report/report.ts';
import type { EventType } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import { padded, widest, wrapped } from './fit-text.ts';
import type { Paint } from './paint.ts';
import { exportCommand, noiseLines, percent } from './report-noise.ts';
import { protectSections } from './report-protect.ts';

const PAGE_WIDTH = 80;
const BAR_WIDTH = 40;
const SHOWN = 5;
const SHOWN_LATEST = 3;

const EVENT_NAMES: Partial<Record<EventType, [one: string, many?: string]>> = {
  kill: ['kill'],
  'kill-refused': ['refused kill'],
  'spawn-refused': ['refused spawn'],
  'command-refused': ['refused command'],
  'emergency-stop': ['emergency stop'],
  escalation: ['escalation'],
  'session-closed': ['closed session'],
};

function periodLines({ source, from, to, watchedMs, unwatchedMs }: Report, paint: Paint): string[] {
  const subject = source === 'trace' ? 'Played traces, not this machine' : 'This machine';
  const rest = unwatchedMs > 0 ? `; stopped or asleep for ${formatDuration(unwatchedMs)}, which is not counted` : '';
  return [
    paint('strong', `${subject}, ${formatMoment(from)} to ${formatMoment(to)}`),
    `Watched for ${formatDuration(watchedMs)}${rest}.`,
  ];
}

function lightLines({ lights }: Report, paint: Paint): string[] {
  return LIGHTS.map((light) => {
    const { ms, share } = lights[light];
    const bar = paint(light, '█'.repeat(Math.round(share * BAR_WIDTH)) || (ms > 0 ? '▏' : ''));
    return `  ${paint(light, light.padEnd(7))} ${percent(share).padStart(6)} ${formatDuration(ms).padStart(8)}  ${bar}`;
  });
}

function alertLines({ alerts }: Report, paint: Paint): string[] {
  if (alerts.length === 0) return ['No alert was raised.'];
  const width = widest(alerts.map(({ alert }) => printable(alert)));
  const columns = (cells: string[]): string => cells.map((cell) => cell.padStart(8)).join('');
  const heading = `${'Alerts'.padEnd(width + 2)}${columns(['share', 'lit', 'as RED', 'raised'])}`;
  const rows = alerts.map(({ alert, share, litMs, redMs, raised, noise }) => {
    const cells = [percent(share), formatDuration(litMs), redMs > 0 ? formatDuration(redMs) : '-', String(raised)];
    return `  ${padded(printable(alert), width)}${columns(cells)}${noise ? `  ${paint('YELLOW', 'noise')}` : ''}`;
  });
  return [paint('strong', heading), ...rows];
}

function episodeLines(episode: ReportedEpisode, paint: Paint): string[] {
  const { id, from, litMs, light, alerts, culprits, exportable } = episode;
  const names = printable(alerts.map(shortAlertName).join(', '));
  const when = `${formatMoment(from)} ${formatDuration(litMs).padStart(7)}`;
  return [
    `  ${id}${exportable ? '*' : ' '} ${when}  ${paint(light, light.padEnd(6))}  ${names}`,
    ...culprits.flatMap(({ text, action }) => wrapped('    - ', `${printable(text)} (fix: ${action})`, PAGE_WIDTH)),
  ];
}

function episodeSections({ longestEpisodes, latestEpisodes, episodeCount, source }: Report, paint: Paint): string[][] {
  const longest = longestEpisodes.slice(0, SHOWN);
  const latest = latestEpisodes.slice(0, SHOWN_LATEST).filter(({ id }) => !longest.some((shown) => shown.id === id));
  const section = (title: string, episodes: ReportedEpisode[]): string[] =>
    episodes.length > 0 ? [paint('strong', title), ...episodes.flatMap((episode) => episodeLines(episode, paint))] : [];
  const example = [...longest, ...latest].find(({ exportable }) => exportable);
  return [
    section(`Longest episodes (${longest.length} of ${episodeCount})`, longest),
    section('Other recent episodes', latest),
    example ? [paint('faint', `* has a trace: ${exportCommand(source, example.id)} > trace.jsonl`)] : [],
  ];
}

function eventLines({ eventCounts, latestEvents }: Report, paint: Paint): string[] {
  const counts = Object.entries(EVENT_NAMES).flatMap(([type, names]) => {
    const count = eventCounts[type as EventType];
    return count ? plural(count, ...names) : [];
  });
  return [
    paint('strong', 'Kills and refusals'),
    `  ${counts.join(', ') || 'None'}.`,
    ...latestEvents.slice(0, SHOWN).map(({ at, text }) => `  ${formatMoment(at)}  ${printable(text, 200)}`),
  ];
}

function warningLines({ warnings }: Report, paint: Paint): string[] {
  const { given, sessionsWarned, heavyAfter, sessionsHeavyAfter } = warnings;
  const heading = paint('strong', 'Did agents listen?');
  if (sessionsWarned === 0) return [heading, '  No session was warned.'];
  const defied = `${plural(sessionsHeavyAfter, 'session')} started heavy work after a warning, ${plural(heavyAfter, 'time')} in all.`;
  return [
    heading,
    `  ${plural(given, 'warning')} reached ${plural(sessionsWarned, 'session')}.`,
    `  ${heavyAfter > 0 ? defied : 'None started heavy work after a warning.'}`,
  ];
}

function noiseSection(report: Report, home: Home, paint: Paint): string[] {
  const lines = report.alerts.filter(({ noise }) => noise).flatMap((alert) => noiseLines(alert, report, home));
  return lines.length > 0 ? [paint('YELLOW', 'Noise: a light that is often on gets ignored'), ...lines] : [];
}

export function formatReport(report: Report, home: Home, paint: Paint): string {
  const watched =
    report.watchedMs > 0
      ? [periodLines(report, paint), lightLines(report, paint), alertLines(report, paint)]
      : [['No history in this period. It is recorded while the monitor runs: mac-pressure start']];
  const { watchedMs, eventCounts, protect } = report;
  const hasNews = watchedMs > 0 || Object.keys(eventCounts).length > 0 || !!protect?.latest.length;
  const events = hasNews
    ? [eventLines(report, paint), warningLines(report, paint), ...(protect ? protectSections(protect, paint) : [])]
    : [];
  return [...watched, ...episodeSections(report, paint), ...events, noiseSection(report, home, paint)]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => line.trimEnd()).join('\n'))
    .join('\n\n');
}
