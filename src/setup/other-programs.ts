// Finding and running the other programs that `install` and `doctor` deal with.
import { delimiter, isAbsolute } from 'node:path';
import { createInterface } from 'node:readline';
import { execa, execaSync } from 'execa';
import which from 'which';
import { SECOND_MS } from '../core/units.ts';
import { tryParseJson } from '../store/files.ts';

const RUN_TIMEOUT_MS = 30 * SECOND_MS;
const CONVERSATION_TIMEOUT_MS = 20 * SECOND_MS;

/** PATH without what only holds for this command: relative folders, and those that `npm run` and `npx` add. */
export const lastingPath = (): string =>
  [...new Set(process.env.PATH?.split(delimiter))]
    .filter((folder) => isAbsolute(folder) && !/\/(node_modules\/\.bin|node-gyp-bin)$/.test(folder))
    .join(delimiter);

export const isOnPath = (name: string, path = process.env.PATH): boolean =>
  which.sync(name, { path, nothrow: true }) !== null;

export interface Outcome {
  ok: boolean;
  /** Both streams, or why the program did not run. */
  output: string;
}

export function runProgram(program: string, ...args: string[]): Outcome {
  const result = execaSync(program, args, { timeout: RUN_TIMEOUT_MS, reject: false, stripFinalNewline: false });
  return { ok: !result.failed, output: result.originalMessage || `${result.stdout}${result.stderr}`.trim() };
}

/** Writes lines of JSON to a server on its standard input, and gives its own. It is ended once the reader has enough. */
export async function* converse(program: string, args: string[], messages: object[]): AsyncGenerator<unknown> {
  const server = execa(program, args, { timeout: CONVERSATION_TIMEOUT_MS, reject: false, stderr: 'ignore' });
  try {
    for (const message of messages) server.stdin.write(`${JSON.stringify(message)}\n`);
    // execa's own iterator would wait for the server to exit before it let the reader stop.
    for await (const line of createInterface({ input: server.stdout })) yield tryParseJson(line);
  } finally {
    server.kill();
    await server;
  }
}
