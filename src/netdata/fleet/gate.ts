// Netdata lets any web page read its API, so a parent never gives it a port. This gate holds the port, and passes a
// connection on to Netdata's socket only after a handshake that proves the fleet's key.
import { connect, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import type { Endpoint } from '../../store/config/fleet.ts';
import { parentTls } from './tls.ts';
import { splice } from './tunnel.ts';

const HANDSHAKE_TIMEOUT_MS = 10_000;
const MAX_CONNECTIONS = 256;
/** The first byte of every TLS connection. */
const TLS_HANDSHAKE = 0x16;
const FORBIDDEN = 'HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n';

interface GateOptions {
  key: string;
  socketPath(): string;
}

/** Rejects when the port cannot be had. Resolves with the way to close it. */
export function openGate(at: Endpoint, options: GateOptions): Promise<() => void> {
  const secure = createTlsServer({ ...parentTls(options.key), handshakeTimeout: HANDSHAKE_TIMEOUT_MS }, (member) =>
    splice(member, connect(options.socketPath())),
  ).on('tlsClientError', (_, stranger) => stranger.destroy());
  const clients = new Set<Socket>();
  const server = createServer({ keepAlive: true }, (client) => {
    clients.add(client);
    const silence = setTimeout(() => client.destroy(), HANDSHAKE_TIMEOUT_MS);
    client.on('error', () => client.destroy());
    client.on('close', () => {
      clearTimeout(silence);
      clients.delete(client);
    });
    client.once('data', (received: Buffer) => {
      if (received[0] !== TLS_HANDSHAKE) return void client.end(FORBIDDEN, () => client.destroy());
      clearTimeout(silence);
      client.pause().unshift(received);
      secure.emit('connection', client);
    });
  });
  server.maxConnections = MAX_CONNECTIONS;
  const close = (): void => {
    server.close();
    for (const client of clients) client.destroy();
  };
  return new Promise((resolve, reject) => server.on('error', reject).listen(at, () => resolve(close)));
}
