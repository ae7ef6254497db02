import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { type Address, request } from '../netdata/api.ts';
import { admittedPath, guardedHeaders } from './access.ts';

export interface Dashboard {
  url: string;
  /** Resolves once nothing has been asked for `idleMs`, and the port is closed. */
  closed: Promise<unknown>;
}

function refuse(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, guardedHeaders({ 'content-type': 'text/plain' })).end(`${text}\n`);
}

async function relay(address: Address | undefined, path: string, response: ServerResponse): Promise<void> {
  const left = new AbortController();
  response.on('close', () => left.abort());
  const answer = address && (await request(address, path, left.signal).catch(() => undefined));
  if (!answer) return refuse(response, 502, 'Netdata does not answer. Run mac-pressure to see why.');
  await pipeline(answer, response.writeHead(answer.statusCode ?? 502, guardedHeaders(answer.headers))).catch(() => {});
}

/** Opens a loopback port onto Netdata. Its address is asked for each time, since a restart may move it. */
export async function openDashboard(netdata: () => Address | undefined, idleMs: number): Promise<Dashboard> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const door = { host: `127.0.0.1:${(server.address() as AddressInfo).port}`, token: randomBytes(16).toString('hex') };
  const idle = setTimeout(() => server.close().closeAllConnections(), idleMs);
  server.on('request', (visit, response) => {
    const path = admittedPath(visit, door);
    if (path === undefined) return refuse(response, 403, 'Open the address that mac-pressure dashboard printed.');
    idle.refresh();
    void relay(netdata(), path, response);
  });
  return { url: `http://${door.host}/${door.token}/`, closed: once(server, 'close') };
}
