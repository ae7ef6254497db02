import { readFile } from 'node:fs/promises';

export const LISTENING = '0A';
export const CONNECTED = '01';

/** As the kernel writes it: an address is `HOST:PORT` in hexadecimal. */
export type TcpRow = Partial<Record<'local' | 'remote' | 'state' | 'uid' | 'inode', string>>;

/** `net/tcp` or `net/tcp6`. Not `readKernelFile`: one read gives only a page of these tables. */
export async function readTcpTable(path: string): Promise<TcpRow[]> {
  return (await readFile(path, 'latin1')).split('\n').map((line) => {
    const [, local, remote, state, , , , uid, , inode] = line.trim().split(/\s+/);
    return { local, remote, state, uid, inode };
  });
}
