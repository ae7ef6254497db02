// The hook's own bundle, which spares a hook call the loading of every other command.
import { Command } from 'commander';
import { define } from '../commands/hook.ts';

const command = new Command('mac-pressure hook');
define(command);
void command.parseAsync();
