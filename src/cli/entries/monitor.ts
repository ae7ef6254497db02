// The entry of dist/monitor.cjs, for `start` and `collect`. They run all day, and Node keeps the whole source of a
// bundle in memory: main.js would cost them about 3 MiB more.
import { runMain } from '../exit.ts';
import { createProgram } from '../program.ts';

const load = (name: string) => (name === 'collect' ? import('../commands/collect.ts') : import('../commands/start.ts'));

void runMain(() => createProgram(load).parseAsync());
