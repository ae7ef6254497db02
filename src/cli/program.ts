import { Command } from 'commander';
import { tryReadJson } from '../store/files.ts';
import { installedPath } from '../store/installation.ts';

/** Every command, in the order of the help. Each is defined by the file of its name in `commands/`. */
export const COMMANDS: Record<string, string> = {
  install: 'register the hooks and run the monitor from login',
  uninstall: 'undo install',
  doctor: 'check the whole chain, and say how to mend each fault',
  start: 'run the monitor in the foreground',
  demo: 'play an incident, and show what an agent would read',
  watch: 'show the light, signals, culprits and sessions, live',
  dashboard: "open Netdata's dashboard on our charts",
  report: 'say how often the light was lit, and why',
  snooze: 'silence an alert for a while',
  keep: 'mark a process as wanted until it exits',
  off: 'switch the hooks and the monitor off',
  on: 'switch them on again',
  wait: 'return when the light is good enough',
  escalate: 'record why a run stopped, and tell the person',
  run: 'run a command once there is room for it',
  batch: 'run many jobs as the machine earns them',
  sessions: 'list agent sessions, or save and close one',
  supervise: 'keep the configured agents running in tmux',
  statusline: 'print the light for a status line',
  record: 'print live snapshots as a trace',
  replay: 'judge a trace at full speed',
  collect: "print charts in Netdata's plugin protocol",
  hook: "answer one agent client's hook payload",
};

/** What each file in `commands/` exports. The action sets `process.exitCode`, or throws a `UserError`. */
export type Define = (command: Command) => void;

/** Lists every command. Only those in `definitions` get their options and their action. */
export function createProgram(definitions: Record<string, Define>): Command {
  const { version } = tryReadJson(installedPath('package.json')) as { version: string };
  const program = new Command('mac-pressure')
    .version(version)
    .enablePositionalOptions()
    .helpCommand(true)
    .exitOverride();
  for (const [name, summary] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    definitions[name]?.(command);
  }
  return program;
}
