import { MiB } from '../../core/units.ts';
import { tryParseJson } from '../../store/files.ts';

const ANSWER_LIMIT_BYTES = 16 * MiB;

/** The parsed answer, or `undefined` for a container that has gone since it was listed. */
export type AskDocker = (socketPath: string, path: string) => Promise<unknown>;

/** The time-out covers the whole exchange, so an answer that trickles ends too. */
export async function askDocker(socketPath: string, path: string, timeoutMs = 5000): Promise<unknown> {
  // Loaded on first use: a machine without Docker never pays for it.
  const { get } = await import('node:http');
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => {
      clearTimeout(timer);
      request.destroy();
      reject(error);
    };
    const timer = setTimeout(() => fail(new Error(`Docker gave no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    const request = get({ socketPath, path, agent: false }, (response) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on('error', fail);
      response.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > ANSWER_LIMIT_BYTES) fail(new Error("Docker's answer is too long"));
        else chunks.push(chunk);
      });
      response.on('end', () => {
        const { statusCode } = response;
        const answer = statusCode === 200 ? tryParseJson(Buffer.concat(chunks).toString()) : undefined;
        if (answer === undefined && statusCode !== 404 && statusCode !== 409) {
          return fail(new Error(`Docker answered with status ${statusCode} and no usable JSON`));
        }
        clearTimeout(timer);
        resolve(answer);
      });
    });
    request.on('error', fail);
  });
}
