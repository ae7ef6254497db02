// The entry of dist/main.js, which can run any command.
import type { Command } from 'commander';
import { runMain } from './exit.ts';
import { COMMANDS, createProgram, type Define } from './program.ts';

const load = async (name: string): Promise<Define> => (await import(`./commands/${name}.ts`)).define;

/** Loads only the command that was asked for, so that none pays for the libraries of the others. */
async function programFor([first = '', second = '']: string[]): Promise<Command> {
  const name = first === 'help' ? second : first;
  if (Object.hasOwn(COMMANDS, name)) return createProgram({ [name]: await load(name) });
  const program = createProgram({});
  (await load('check'))(program);
  return program;
}

void runMain(async () => (await programFor(process.argv.slice(2))).parseAsync());
