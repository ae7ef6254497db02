// A Linux process's command line and environment, from `/proc`.
import { tryReadLink } from '../../store/files.ts';
import type { ProcessFacts } from '../facts.ts';
import {
  ARGUMENT_LIMIT,
  COMMAND_LINE_LIMIT,
  type Launch,
  pickVariables,
  splitTitle,
  type WantedVariables,
} from '../launch.ts';
import { ONE_READ, readKernelFile } from './kernel-files.ts';

/** A process that has retitled itself has one string, spaces and all, where its arguments were. */
export function parseCmdline(text: string, executable: string): string[] {
  const argv = text.split('\0', ARGUMENT_LIMIT);
  while (argv.at(-1) === '') argv.pop();
  return argv.length === 1 ? splitTitle(argv[0] as string, executable) : argv;
}

/** Without its environment. The kernel's name stands in for an executable that is hidden. */
export function readCommand(proc: string, { pid, name, executable: path }: ProcessFacts): Launch {
  const executable = path || name;
  const cmdline = readKernelFile(`${proc}/${pid}/cmdline`, COMMAND_LINE_LIMIT) ?? '';
  return { executable, argv: parseCmdline(cmdline, executable), variables: {} };
}

export function readLaunch(proc: string, facts: ProcessFacts, wanted: WantedVariables): Launch {
  const { pid } = facts;
  const variables = pickVariables(readKernelFile(`${proc}/${pid}/environ`, ONE_READ) ?? '', '\0', wanted.names);
  const pids = wanted.pids.filter((name) => variables[name]);
  // In another PID namespace the number means another process.
  if (pids.length > 0 && tryReadLink(`${proc}/${pid}/ns/pid`) !== tryReadLink(`${proc}/self/ns/pid`)) {
    for (const name of pids) variables[name] = undefined;
  }
  return { ...readCommand(proc, facts), variables };
}
