// `dashboard`: a loopback port that relays a browser to Netdata's socket, behind a secret address.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { type Address, request } from '../../store/http.ts';
import { admittedPath, guardedHeaders } from './access.ts';

interface Dashboard {
  /** Holds the token, so it must reach no command line. */
  url: string;
  /** For the opener, whose arguments anyone can read. It leads only this user to `url`, and only until that is opened. */
  entryUrl: string;
  /** Resolves once nothing has been asked for `idleMs`, and the port is closed. */
  closed: Promise<unknown>;
}

const USE_PRINTED = 'Open the address that mac-pressure dashboard printed.';

const newToken = (): string => randomBytes(16).toString('hex');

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

/**
 * Opens a loopback port onto Netdata. Its address is asked for each time, since a restart may move it.
 * `isOwn` says whether this user holds the connection from one port of 127.0.0.1 to another.
 */
export async function openDashboard(
  netdata: () => Address | undefined,
  idleMs: number,
  isOwn: (fromPort: number, toPort: number) => Promise<boolean>,
): Promise<Dashboard> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const host = `127.0.0.1:${port}`;
  const [page, entry] = [
    { host, token: newToken() },
    { host, token: `open-${newToken()}` },
  ];
  const url = `http://${host}/${page.token}/`;
  const idle = setTimeout(() => server.close().closeAllConnections(), idleMs);
  let isOpened = false;

  async function enter({ remoteAddress, remotePort = 0 }: Socket, response: ServerResponse): Promise<void> {
    if (isOpened || remoteAddress !== '127.0.0.1' || !(await isOwn(remotePort, port))) {
      return refuse(response, 403, USE_PRINTED);
    }
    response.writeHead(302, guardedHeaders({ location: url, 'cache-control': 'no-store' })).end();
  }

  server.on('request', (visit, response) => {
    if (admittedPath(visit, entry)) return void enter(visit.socket, response);
    const path = admittedPath(visit, page);
    if (path === undefined) return refuse(response, 403, USE_PRINTED);
    isOpened = true;
    idle.refresh();
    void relay(netdata(), path, response);
  });
  return { url, entryUrl: `http://${host}/${entry.token}/`, closed: once(server, 'close') };
}
