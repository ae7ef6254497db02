import { writeSync } from 'node:fs';
import { answerHook } from './answer.ts';

const STDOUT = 1;

/** Answers the payload on standard input and exits 0, whatever happens: any other code can block the agent. */
export async function runHook(args: string[]): Promise<never> {
  process.removeAllListeners('uncaughtException').on('uncaughtException', () => process.exit(0));
  const output = await answerHook(args, process.stdin);
  // The output is smaller than an empty pipe holds, and setting up `process.stdout` is slow.
  if (output) writeSync(STDOUT, output);
  process.exit(0);
}
