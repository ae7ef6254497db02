// The kernel's tables of TCP sockets. They can be long and slow to make, so they are read without blocking.
import { promises as fs } from 'node:fs';
import type { TcpSocket } from '../types.ts';

const LISTENING = '0A';
const CONNECTED = '01';

/** As the kernel writes it: an address is `HOST:PORT` in hexadecimal. */
type TcpRow = Partial<Record<'local' | 'remote' | 'state' | 'uid' | 'inode', string>>;

async function readTcpTable(path: string): Promise<TcpRow[]> {
  return (await fs.readFile(path, 'latin1')).split('\n').map((line) => {
    const [, local, remote, state, , , , uid, , inode] = line.trim().split(/\s+/);
    return { local, remote, state, uid, inode };
  });
}

const portOf = (address = ''): number => Number.parseInt(address.slice(-4), 16);

/** By the name that descriptors have for them. */
export async function readTcpSockets(proc: string): Promise<Map<string, TcpSocket>> {
  const tcp6 = await readTcpTable(`${proc}/net/tcp6`).catch(() => []);
  const sockets = new Map<string, TcpSocket>();
  for (const { local, remote, state, inode } of [...(await readTcpTable(`${proc}/net/tcp`)), ...tcp6]) {
    if (state !== LISTENING && state !== CONNECTED) continue;
    sockets.set(`socket:[${inode}]`, { port: portOf(local), peerPort: portOf(remote) || undefined });
  }
  return sockets;
}

const loopback = (port: number): string => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;

/** A socket that was closed is listed as root's, so only an established one counts. */
export async function isConnectionOf(proc: string, uid: number, fromPort: number, toPort: number): Promise<boolean> {
  const rows = await readTcpTable(`${proc}/net/tcp`);
  const open = rows.filter((row) => row.state === CONNECTED && row.uid === String(uid));
  return open.some(({ local, remote }) => local === loopback(fromPort) && remote === loopback(toPort));
}
