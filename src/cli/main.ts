// The entry of dist/main.js, which can run any command.
import { define as defineCheck } from './commands/check.ts';
import { runMain } from './exit.ts';
import { createProgram } from './program.ts';

void runMain(() => {
  const program = createProgram((name) => import(`./commands/${name}.ts`));
  defineCheck(program);
  return program.parseAsync();
});
