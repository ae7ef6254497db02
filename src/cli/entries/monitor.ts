// The entry of dist/monitor.cjs. Node keeps a bundle's whole source in memory, and these two commands run all day.
import { define as collect } from '../commands/collect.ts';
import { define as start } from '../commands/start.ts';
import { runMain } from '../exit.ts';
import { createProgram } from '../program.ts';

void runMain(() => createProgram({ start, collect }).parseAsync());
