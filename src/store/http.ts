// Asks a local service, such as Docker or Netdata, for JSON. Not `fetch`, which cannot reach a Unix socket.

import type { IncomingMessage } from 'node:http';
import type { ConnectionOptions } from 'node:tls';
import * as z from 'zod/mini';
import { formatDuration } from '../core/units.ts';
import { tryParseJson } from './files.ts';

/** Where a service answers, in the words of Node's request options. `base` comes before each path. */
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
  // Loaded on first use: a monitor with nobody to ask does not hold these in memory.
  const { get } = address.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const options = { ...address.tls, ...address, path: `${address.base ?? ''}${path}`, agent: false, signal };
  return new Promise((answer, fail) => get(options, answer).on('error', fail));
}

interface JsonAnswer {
  status?: number;
  /** `undefined` when the answer is not JSON. */
  json: unknown;
}

/**
 * Throws the system's error when the connection fails, and else a short cause, fit to follow a colon.
 * The time-out covers the whole exchange, so an answer that trickles ends too.
 */
export async function requestJson(
  address: Address,
  path: string,
  { timeoutMs, maxBytes }: { timeoutMs: number; maxBytes: number },
): Promise<JsonAnswer> {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), timeoutMs);
  try {
    const response = await request(address, path, timeout.signal);
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of response) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw new Error('its answer is too long');
      chunks.push(chunk);
    }
    return { status: response.statusCode, json: tryParseJson(Buffer.concat(chunks).toString()) };
  } catch (error) {
    throw timeout.signal.aborted ? new Error(`it was silent for ${formatDuration(timeoutMs)}`) : error;
  } finally {
    clearTimeout(timer);
  }
}
