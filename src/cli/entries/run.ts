// The entry of dist/run.cjs. Node parses a whole bundle before it runs any of it, and main.js takes it 45 ms.
import { runMain } from '../exit.ts';
import { createProgram } from '../program.ts';

void runMain(() => createProgram(() => import('../commands/run.ts')).parseAsync());
