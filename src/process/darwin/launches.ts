import type { ProcessFacts } from '../facts.ts';
import type { WantedVariables } from '../launch.ts';
import { type Launch, pickVariables, splitTitle } from '../launch.ts';
import { PS_COLUMNS } from './ps.ts';

export const PS = '/bin/ps';
export const LISTING_ARGS = ['-axww', '-o', PS_COLUMNS];

type Subject = Pick<ProcessFacts, 'pid' | 'startedAt'> & { ucomm: string };

/** Without `-x`, ps looks up every terminal's name. `-E` appends the environment to the arguments. */
export function launchArgs(subjects: Subject[], withEnvironment: boolean): string[] {
  const pids = subjects.map(({ pid }) => pid).join(',');
  return [withEnvironment ? '-xwwE' : '-xww', '-o', 'pid=,lstart=,args=', '-p', pids];
}

const ROW = /^ *(\d+) +\w{3} (\w{3} [ \d]\d) (\d\d:\d\d:\d\d) (\d{4}) +(.*)$/gm;

/** Command lines by PID, but not that of a PID which has passed to another process since it was listed. */
export function parseCommandLines(text: string, subjects: Subject[]): Map<number, string> {
  const starts = new Map(subjects.map(({ pid, startedAt }) => [pid, startedAt]));
  const lines = new Map<number, string>();
  for (const [, pid, day, time, year, line = ''] of text.matchAll(ROW)) {
    if (starts.get(Number(pid)) === Date.parse(`${day} ${year} ${time} UTC`)) lines.set(Number(pid), line.trimEnd());
  }
  return lines;
}

/** Arguments that cannot be read are printed as the name in brackets. */
export function launchOf(ucomm: string, command: string): Launch {
  const argv = /^(\(.*\)|<defunct>)$/.test(command) ? [] : splitTitle(command, ucomm);
  return { executable: ucomm, argv, variables: {}, isHidden: true };
}

/**
 * ps prints arguments and environment as one text. The first assignment is taken as the border, unless a session's
 * mark is in it: that may be a word of a prompt, so the arguments are asked for alone, and cut off.
 */
export async function readLaunches(
  subjects: Subject[],
  wanted: WantedVariables,
  ps: (args: string[]) => Promise<string>,
): Promise<Map<number, Launch>> {
  const hasMark = (line: string): boolean => wanted.marks.some((name) => line.includes(` ${name}=`));
  const lines = parseCommandLines(await ps(launchArgs(subjects, true)), subjects);
  const marked = subjects.filter(({ pid }) => hasMark(lines.get(pid) ?? ''));
  const commands = marked.length > 0 ? parseCommandLines(await ps(launchArgs(marked, false)), marked) : undefined;
  const launches = new Map<number, Launch>();
  for (const { pid, ucomm } of subjects) {
    const line = lines.get(pid);
    if (line === undefined) continue;
    const command = hasMark(line) ? commands?.get(pid) : line.split(/ [A-Za-z_]\w*=/, 1)[0];
    if (command === undefined || !line.startsWith(command)) continue;
    const environment = line.slice(command.length);
    const variables = pickVariables(environment, ' ', wanted.names);
    launches.set(pid, { ...launchOf(ucomm, command), variables, isHidden: environment.trim() === '' });
  }
  return launches;
}
