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
/** How a release that did not encrypt began to stream, or to read the lights. */
const OLDER_MEMBER = /^(STREAM key=|x-mac-pressure-key:)/im;

const answer = (status: string, text = ''): string =>
  `HTTP/1.1 ${status}\r\nContent-Length: ${text.length}\r\nConnection: close\r\n\r\n${text}`;

interface GateOptions {
  key: string;
  socketPath(): string;
  /** A machine at this address was refused for not encrypting. */
  onOlderMember(address: string): void;
}

function refuse(client: Socket, received: Buffer, { onOlderMember }: GateOptions): void {
  const isOlderMember = OLDER_MEMBER.test(received.toString('latin1'));
  if (isOlderMember) onOlderMember(client.remoteAddress ?? 'an unknown address');
  const text = isOlderMember
    ? answer('426 Upgrade Required', 'This fleet is encrypted: upgrade mac-pressure.\n')
    : answer('403 Forbidden');
  client.end(text, () => client.destroy());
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
      if (received[0] !== TLS_HANDSHAKE) return refuse(client, received, options);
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
