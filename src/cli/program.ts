// The list of commands, as a commander program.
import { Command } from 'commander';
import { usageError } from '../core/errors.ts';
import { installedVersion } from '../store/installation.ts';

/** Every command, in the order of the help. Each is defined by the file of its name in `commands/`. */
const COMMANDS: Record<string, string> = {
  install: 'register the hooks and run the monitor from login',
  uninstall: 'undo install',
  doctor: 'check the whole chain, and say how to mend each fault',
  start: 'run the monitor in the foreground',
  demo: 'play an incident, and show what an agent would read',
  watch: 'show the light, signals, culprits and sessions, live',
  dashboard: "open Netdata's dashboard on our charts",
  report: 'say how often the light was lit, and why',
  protect: 'switch the brake on or off, or show its state',
  end: 'like --kill, but only for what needs no consent',
  snooze: 'silence an alert for a while',
  threshold: 'list the bars at which alerts light, or move one',
  keep: 'mark a process as wanted until it exits',
  off: 'switch the hooks and the monitor off',
  on: 'switch them on again',
  wait: 'return when the light is good enough',
  escalate: 'record why a run stopped, and tell the person',
  run: 'run a command once there is room for it',
  batch: 'run many jobs as the machine earns them',
  sessions: 'list agent sessions, or save and close one',
  leftovers: 'list what ended sessions left running',
  supervise: 'keep the configured agents running in tmux',
  statusline: 'print the light for a status line',
  record: 'print live snapshots as a trace',
  replay: 'judge a trace at full speed',
  collect: "print charts in Netdata's plugin protocol",
  hook: "answer one agent client's hook payload",
};

/** What each file in `commands/` exports. The action sets `process.exitCode`, or throws a `UserError`. */
interface CommandModule {
  define(command: Command): void;
}

/** A command is loaded only once it has been chosen, so that none pays for the libraries of the others. */
export function createProgram(load: (name: string) => Promise<CommandModule>): Command {
  const program = new Command('mac-pressure').version(installedVersion()).enablePositionalOptions().exitOverride();
  const commands = Object.entries(COMMANDS).map(([name, summary]) =>
    program.command(name).summary(summary).description(summary),
  );

  async function defined(name: string | undefined): Promise<Command | undefined> {
    const command = commands.find((each) => each.name() === name);
    if (command) (await load(command.name())).define(command);
    return command;
  }

  // Commander's own help command would show a command before it is loaded.
  program
    .command('help [command]')
    .description('display help for command')
    .helpOption(false)
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async (name?: string) => {
      const command = await defined(name);
      if (command) command.help();
      else program.help({ error: name !== undefined });
    });

  return program.hook('preSubcommand', async (_, command) => {
    // Left to commander, `--dry-run uninstall` would really uninstall.
    const stray = program.options.find((option) => program.getOptionValue(option.attributeName()) !== undefined);
    if (stray) throw usageError(`${stray.long} comes before "${command.name()}". A command's options go after it.`);
    await defined(command.name());
  });
}
