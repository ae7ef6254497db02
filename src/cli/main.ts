import { Command, CommanderError } from 'commander';
import { codeOf, EXIT, UserError } from '../core/errors.ts';
import { tryReadJson } from '../store/files.ts';
import { installedPath } from '../store/installation.ts';
import { COMMANDS } from './command-list.ts';

/** What each file in `commands/` exports. Its action sets `process.exitCode`, or throws a `UserError`. */
interface CommandModule {
  define(command: Command): void;
}

const load = (name: string): Promise<CommandModule> => import(`./commands/${name}.ts`);

/** Loads only the command that was asked for, which keeps start-up short and the monitor small. */
async function buildProgram([first = '', second = '']: string[]): Promise<Command> {
  const { version } = tryReadJson(installedPath('package.json')) as { version: string };
  const program = new Command('mac-pressure')
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride();
  const asked = first === 'help' ? second : first;
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    if (name === asked) (await load(name)).define(command);
  }
  if (!Object.hasOwn(COMMANDS, asked)) (await load('check')).define(program);
  return program;
}

function exitCodeOf(error: unknown): typeof process.exitCode {
  // Whoever read our output has seen enough.
  if (codeOf(error) === 'EPIPE') return process.exitCode;
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;
  if (error instanceof UserError) {
    console.error(`mac-pressure: ${error.message}`);
    return error.exitCode;
  }
  console.error('mac-pressure: internal fault:', error);
  return EXIT.internal;
}

// Node's own exit code for a crash is 1, which would read as YELLOW.
process.on('uncaughtException', (error) => process.exit(exitCodeOf(error)));

try {
  await (await buildProgram(process.argv.slice(2))).parseAsync();
} catch (error) {
  process.exitCode = exitCodeOf(error);
}
