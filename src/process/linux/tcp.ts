// The kernel's tables of TCP sockets. They can be long and slow to make, so they are read without blocking.
import { promises as fs } from 'node:fs';
import type { PortUse, TcpSocket } from '../types.ts';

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

async function readTcpRows(proc: string): Promise<TcpRow[]> {
  const tcp6 = await readTcpTable(`${proc}/net/tcp6`).catch(() => []);
  return (await readTcpTable(`${proc}/net/tcp`)).concat(tcp6);
}

const socketOf = ({ local, remote }: TcpRow): TcpSocket => ({
  port: portOf(local),
  peerPort: portOf(remote) || undefined,
});

/** The name that descriptors have for it. */
const nameOf = ({ inode }: TcpRow): string => `socket:[${inode}]`;

/** Those that listen or are connected, by name. */
export async function readTcpSockets(proc: string): Promise<Map<string, TcpSocket>> {
  const open = (await readTcpRows(proc)).filter(({ state }) => state === LISTENING || state === CONNECTED);
  return new Map(open.map((row) => [nameOf(row), socketOf(row)]));
}

/** A socket that every process has closed has no inode. */
export async function readPortUses(proc: string): Promise<(PortUse & { name: string })[]> {
  return (await readTcpRows(proc)).map((row) => ({ ...socketOf(row), isClosed: row.inode === '0', name: nameOf(row) }));
}

const loopback = (port: number): string => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;

/** A socket that was closed is listed as root's, so only an established one counts. */
export async function isConnectionOf(proc: string, uid: number, fromPort: number, toPort: number): Promise<boolean> {
  const rows = await readTcpTable(`${proc}/net/tcp`);
  const open = rows.filter((row) => row.state === CONNECTED && row.uid === String(uid));
  return open.some(({ local, remote }) => local === loopback(fromPort) && remote === loopback(toPort));
}
