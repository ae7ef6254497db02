import { type Command, Option } from 'commander';
import { badInput, usageError } from '../../core/errors.ts';
import { DAY_MS, formatDuration, plural } from '../../core/units.ts';
import { type HistoryFiles, historyFiles } from '../../history/files.ts';
import { exportTrace, RECENT_TEXT } from '../../history/report/export.ts';
import { buildReport, defaultSource } from '../../history/report/report.ts';
import { findHome } from '../../store/home.ts';
import { painter, wantsColour } from '../views/paint.ts';
import { formatReport } from '../views/report.ts';
import { writeAndDrain } from '../views/terminal.ts';
import { durationOption } from './options.ts';

interface Options {
  since: number;
  json?: boolean;
  trace?: boolean;
  export?: string;
}

async function printTrace(files: HistoryFiles, which: string): Promise<void> {
  const { snapshots, episode } = exportTrace(files, which);
  if (process.stdout.isTTY) throw usageError('a trace is long: send it to a file (> trace.jsonl) or a pipe.');
  const times: number[] = [];
  for (const snapshot of snapshots) {
    times.push(snapshot.at);
    await writeAndDrain(`${JSON.stringify(snapshot)}\n`);
  }
  const [from] = times;
  if (from === undefined) throw badInput(`${files.segments.path}: that part of the trace is damaged.`);
  const lead = episode ? `, from ${formatDuration(episode.from - from)} before the light came on` : '';
  const span = formatDuration((times.at(-1) ?? from) - from);
  console.error(
    `Exported ${plural(times.length, 'snapshot')} over ${span}${lead}. Judge them with mac-pressure replay.`,
  );
}

export function define(command: Command): void {
  command
    .addOption(
      new Option('--since <duration>', 'how far to look back, such as 12h or 7d')
        .argParser(durationOption)
        .default(30 * DAY_MS, '30d'),
    )
    .option('--json', 'print the report as JSON')
    .option('--trace', 'report on what start --trace played, not on this machine')
    .addOption(
      new Option('--export [episode]', `print a trace for replay: an id, latest, or recent for ${RECENT_TEXT}`)
        .preset('latest')
        .conflicts(['json', 'since']),
    )
    .action(async (options: Options) => {
      const home = findHome();
      const source = options.trace ? 'trace' : defaultSource(home);
      if (options.export !== undefined) return printTrace(historyFiles(home, source), options.export);
      const report = buildReport(home, source, options.since, Date.now());
      const paint = painter(wantsColour(process.stdout.isTTY));
      console.log(options.json ? JSON.stringify(report) : formatReport(report, home, paint));
    });
}
