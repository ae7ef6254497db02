// Whether the far end of a connection on 127.0.0.1 is held by this user. Confined browsers (snap, flatpak) share the
// machine's network and run as the user, so they pass, though they could not read a private file of ours.
import { execa } from 'execa';
import { LSOF } from '../../process/darwin/lsof.ts';
import { CONNECTED, readTcpTable } from '../../process/linux/tcp-table.ts';

const LSOF_TIMEOUT_MS = 10_000;

const inProc = (port: number): string => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;

/** A socket that was closed is listed as root's, so only an established one counts. */
export async function isOwnByProc(fromPort: number, toPort: number, uid = process.getuid?.()): Promise<boolean> {
  const rows = await readTcpTable('/proc/net/tcp').catch(() => []);
  return rows.some(
    (row) =>
      row.local === inProc(fromPort) &&
      row.remote === inProc(toPort) &&
      row.state === CONNECTED &&
      row.uid === String(uid),
  );
}

export async function isOwnByLsof(
  fromPort: number,
  toPort: number,
  uid = process.getuid?.(),
  lsof = LSOF,
): Promise<boolean> {
  const args = ['-bnPw', '-Fn', '-a', `-u${uid}`, `-iTCP@127.0.0.1:${fromPort}`];
  const { stdout = '' } = await execa(lsof, args, { reject: false, timeout: LSOF_TIMEOUT_MS });
  return stdout.split('\n').includes(`n127.0.0.1:${fromPort}->127.0.0.1:${toPort}`);
}

/** `false` also when it cannot be told. */
export const isOwnConnection: (fromPort: number, toPort: number) => Promise<boolean> =
  process.platform === 'darwin' ? isOwnByLsof : isOwnByProc;
