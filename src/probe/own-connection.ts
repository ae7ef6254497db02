// Whether the far end of a connection on 127.0.0.1 is held by this user. Confined browsers (snap, flatpak) share the
// machine's network and run as the user, so they pass, though they could not read a private file of ours.
import { readFile } from 'node:fs/promises';
import { execa } from 'execa';
import { LSOF } from './darwin/lsof.ts';

const LSOF_TIMEOUT_MS = 10_000;
const ESTABLISHED = '01';

const inProc = (port: number): string => `0100007F:${port.toString(16).toUpperCase().padStart(4, '0')}`;

/** A socket that was closed is listed as root's, so only an established one counts. */
export async function isOwnByProc(fromPort: number, toPort: number, uid = process.getuid?.()): Promise<boolean> {
  const table = await readFile('/proc/net/tcp', 'utf8').catch(() => '');
  return table.split('\n').some((line) => {
    const [, from, to, state, , , , owner] = line.trim().split(/\s+/);
    return from === inProc(fromPort) && to === inProc(toPort) && state === ESTABLISHED && owner === String(uid);
  });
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
