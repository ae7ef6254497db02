import type { IncomingMessage } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import * as z from 'zod/mini';
import { codeOf, messageOf } from '../core/errors.ts';
import { formatDuration, MiB } from '../core/units.ts';

export const API_TIMEOUT_MS = 5000;
export const MAX_ANSWER_BYTES = 4 * MiB;
export const LOGIN_REFUSED = 'it wants another login, as in --netdata http://USER@HOST:PORT --password-stdin';

/** Where a Netdata answers, in the words of Node's request options. `base` comes before each path. */
export const addressSchema = z.partial(
  z.object({
    socketPath: z.string(),
    protocol: z.string(),
    host: z.string(),
    port: z.union([z.string(), z.number()]),
    auth: z.string(),
    base: z.string(),
  }),
);
export type Address = z.output<typeof addressSchema> & { tls?: ConnectionOptions };

/** Resolves once the answer's head is in. */
export async function request(address: Address, path: string, signal?: AbortSignal): Promise<IncomingMessage> {
  const { get } = address.protocol === 'https:' ? await import('node:https') : await import('node:http');
  return new Promise((answer, fail) => {
    get({ ...address.tls, ...address, path: `${address.base ?? ''}${path}`, agent: false, signal }, answer).on(
      'error',
      fail,
    );
  });
}

async function readJson(response: IncomingMessage): Promise<unknown> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_ANSWER_BYTES) throw new Error('its answer is too long');
  }
  if (response.statusCode === 401) throw new Error(LOGIN_REFUSED);
  if (response.statusCode !== 200) throw new Error(`it answered with status ${response.statusCode}`);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('its answer is not JSON');
  }
}

/** Throws a short cause, fit to follow a colon. */
export async function getJson(address: Address, path: string, timeoutMs = API_TIMEOUT_MS): Promise<unknown> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  try {
    return await readJson(await request(address, path, timeout.signal));
  } catch (error) {
    if (timeout.signal.aborted) throw new Error(`it was silent for ${formatDuration(timeoutMs)}`);
    const isAbsent = codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT';
    throw new Error(isAbsent ? 'nothing listens at its address' : messageOf(error));
  } finally {
    clearTimeout(timer);
  }
}
