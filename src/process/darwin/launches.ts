// A Mac's command lines and environments, as `ps` prints them.
import type { ProcessFacts } from '../facts.ts';
import { type Launch, pickVariables, splitTitle, type WantedVariables } from '../launch.ts';
import type { Mac } from './mac.ts';
import { PS, PS_TIMEOUT_MS, parseStartTime } from './ps.ts';

/** Without `-x`, ps looks up every terminal's name. `-E` appends the environment to the arguments. */
function launchArgs(processes: ProcessFacts[], withEnvironment: boolean): string[] {
  const pids = processes.map(({ pid }) => pid).join(',');
  return [withEnvironment ? '-xwwE' : '-xww', '-o', 'pid=,lstart=,args=', '-p', pids];
}

const ROW = /^ *(\d+) +\w{3} (\w{3} [ \d]\d \d\d:\d\d:\d\d \d{4}) +(.*)$/gm;

/** Command lines by PID, but not that of a PID which has passed to another process since it was listed. */
function parseCommandLines(text: string, processes: ProcessFacts[]): Map<number, string> {
  const starts = new Map(processes.map(({ pid, startedAt }) => [pid, startedAt]));
  const lines = new Map<number, string>();
  for (const [, pid, start = '', line = ''] of text.matchAll(ROW)) {
    if (starts.get(Number(pid)) === parseStartTime(start)) lines.set(Number(pid), line.trimEnd());
  }
  return lines;
}

/** Arguments that cannot be read are printed as the name in brackets. */
export function launchOf(executable: string, command: string): Launch {
  const argv = /^(\(.*\)|<defunct>)$/.test(command) ? [] : splitTitle(command, executable);
  return { executable, argv, variables: {}, isHidden: true };
}

export function readCommands(mac: Mac, processes: ProcessFacts[]): Launch[] {
  if (processes.length === 0) return [];
  const lines = parseCommandLines(mac.runSync(PS, launchArgs(processes, false)), processes);
  return processes.map(({ pid, executable }) => launchOf(executable, lines.get(pid) ?? ''));
}

/**
 * ps prints arguments and environment as one text. The first assignment is taken as the border, unless a session's
 * mark is in it, which may be a word of a prompt, or it reads as an option's value, as in `-c model=x`. Then the
 * arguments are asked for alone, and cut off.
 */
export async function readLaunches(
  mac: Mac,
  processes: ProcessFacts[],
  wanted: WantedVariables,
): Promise<Map<number, Launch>> {
  const ps = (args: string[]): Promise<string> => mac.run(PS, args, PS_TIMEOUT_MS);
  const isInDoubt = (line: string): boolean =>
    / -\S+ [a-z][\w.]*=/.test(line) || wanted.marks.some((name) => line.includes(` ${name}=`));
  const lines = parseCommandLines(await ps(launchArgs(processes, true)), processes);
  const doubtful = processes.filter(({ pid }) => isInDoubt(lines.get(pid) ?? ''));
  const commands = doubtful.length > 0 ? parseCommandLines(await ps(launchArgs(doubtful, false)), doubtful) : undefined;
  const launches = new Map<number, Launch>();
  for (const { pid, executable } of processes) {
    const line = lines.get(pid);
    if (line === undefined) continue;
    const command = isInDoubt(line) ? commands?.get(pid) : line.split(/ [A-Za-z_]\w*=/, 1)[0];
    if (command === undefined || !line.startsWith(command)) continue;
    const environment = line.slice(command.length);
    const variables = pickVariables(environment, ' ', wanted.names);
    launches.set(pid, { ...launchOf(executable, command), variables, isHidden: environment.trim() === '' });
  }
  return launches;
}
