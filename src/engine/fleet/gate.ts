// Netdata lets any web page read its API, so a parent never gives it a port. This gate holds the port, and passes a
// connection on to Netdata's socket only when its first request shows the fleet's key.
import { timingSafeEqual } from 'node:crypto';
import { connect, createServer, type Socket } from 'node:net';
import type { Endpoint } from '../../model/config/fleet.ts';
import { KiB } from '../../model/units.ts';
import { KEY_HEADER } from './read.ts';

const MAX_HEAD_BYTES = 16 * KiB;
const HEAD_TIMEOUT_MS = 10_000;
const MAX_CONNECTIONS = 256;
const REFUSAL = 'HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n';
const SHOWN_KEY = new RegExp(`^STREAM key=([^&\\s]*)|^${KEY_HEADER}: (\\S*)`, 'im');

export function showsKey(head: string, key: string): boolean {
  const [, inStream, inHeader] = SHOWN_KEY.exec(head) ?? [];
  const [shown, wanted] = [Buffer.from((inStream ?? inHeader ?? '').toLowerCase()), Buffer.from(key.toLowerCase())];
  return shown.length === wanted.length && timingSafeEqual(shown, wanted);
}

function passOn(client: Socket, received: Buffer, socketPath: string): void {
  const netdata = connect(socketPath);
  netdata.on('error', () => client.destroy()).write(received);
  client.on('close', () => netdata.destroy());
  client.pipe(netdata).pipe(client);
}

function admit(client: Socket, key: string, socketPath: () => string): void {
  let received = Buffer.alloc(0);
  const timer = setTimeout(() => client.destroy(), HEAD_TIMEOUT_MS);
  const onData = (chunk: Buffer): void => {
    received = Buffer.concat([received, chunk]);
    const headEnd = received.indexOf('\r\n\r\n');
    if (headEnd < 0 && received.length <= MAX_HEAD_BYTES) return;
    client.off('data', onData);
    if (headEnd >= 0 && showsKey(received.toString('latin1', 0, headEnd), key)) {
      clearTimeout(timer);
      passOn(client, received, socketPath());
    } else client.end(REFUSAL);
  };
  client.on('data', onData).on('close', () => clearTimeout(timer));
}

/** Rejects when the port cannot be had. Resolves with the way to close it. */
export function openGate(at: Endpoint, key: string, socketPath: () => string): Promise<() => void> {
  const clients = new Set<Socket>();
  const server = createServer({ keepAlive: true }, (client) => {
    clients.add(client);
    client.on('error', () => client.destroy()).on('close', () => clients.delete(client));
    admit(client, key, socketPath);
  });
  server.maxConnections = MAX_CONNECTIONS;
  const close = (): void => {
    server.close();
    for (const client of clients) client.destroy();
  };
  return new Promise((resolve, reject) => server.on('error', reject).listen(at, () => resolve(close)));
}
