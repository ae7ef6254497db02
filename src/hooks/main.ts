import { writeSync } from 'node:fs';
import { answerHook } from './answer.ts';
import { chunksOfDescriptor, chunksOfStream } from './input.ts';

const [STDIN, STDOUT] = [0, 1];

/** Answers the payload on standard input and exits 0, whatever happens: any other code can block the agent. */
export async function runHook(args: string[]): Promise<never> {
  // Only the shell entry passes --seen. It exits 0 however we end, so under it a stuck read can be left by a signal.
  const direct = args.includes('--seen') ? chunksOfDescriptor(STDIN) : undefined;
  const leave = (): never => {
    if (direct?.isWaiting()) process.kill(process.pid, 'SIGKILL');
    process.exit(0);
  };
  process.removeAllListeners('uncaughtException').on('uncaughtException', leave);
  const output = await answerHook(args, direct ?? chunksOfStream(process.stdin));
  // The output is smaller than an empty pipe holds, and setting up `process.stdout` is slow.
  if (output) writeSync(STDOUT, output);
  return leave();
}
