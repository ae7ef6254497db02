import { groupBy } from '../../core/lists.ts';
import type { OpenFile, TcpSocket, Ties } from '../../probe/platform.ts';

export const LSOF = '/usr/sbin/lsof';

/** One open file: its process, and its fields by the letters of `lsof -F`. */
export type LsofRow = { pid: number } & Partial<Record<'f' | 'a' | 't' | 's' | 'k' | 'd' | 'D' | 'n' | 'T', string>>;

/** lsof escapes newlines in names, so a line is always one field. */
export function parseLsof(text: string): LsofRow[] {
  const rows: LsofRow[] = [];
  let pid = 0;
  let row: LsofRow | undefined;
  for (const line of text.split('\n')) {
    const [letter = '', value] = [line[0], line.slice(1)];
    if (letter === 'p') {
      pid = /^\d{1,7}$/.test(value) ? Number(value) : 0;
      row = undefined;
    } else if (letter === 'f' && pid > 0) {
      row = { pid, f: value };
      rows.push(row);
    } else if (row && line.startsWith('TST=')) {
      row.T = value;
    } else if (row && /^[atskdDn]$/.test(letter)) {
      row[letter as 'n'] = letter === 'n' ? unescaped(value) : value;
    }
  }
  return rows;
}

/** In the plain locale every byte outside ASCII is printed as `\xNN`. */
function unescaped(name: string): string {
  return name.replace(/(?:\\x[0-9a-f]{2})+/g, (run) => Buffer.from(run.replaceAll('\\x', ''), 'hex').toString());
}

export const foldersArgs = (pids: number[]): string[] => ['-nPw', '-a', '-d', 'cwd', '-p', pids.join(','), '-Ffn'];
export const openFilesArgs = (pids: number[]): string[] => [
  '-nPw',
  '+L',
  '-a',
  '-d',
  '0-99999',
  '-p',
  pids.join(','),
  '-FfatskDnT',
];
export const PTY_ARGS = ['-nPw', '-Ff', '/dev/ptmx'];

const whole = (text = ''): number | undefined => (/^(\d{1,18}|0x[\da-f]{1,16})$/.test(text) ? Number(text) : undefined);

export function openFilesOf(rows: LsofRow[]): OpenFile[] {
  return rows.flatMap(({ pid, a: access, t: type, s: size, k: links, D: device, n: path }) => {
    const deleted = links === '0';
    if (type !== 'REG' || !path?.startsWith('/') || !(deleted || access === 'w' || access === 'u')) return [];
    return { pid, path, deleted, bytes: whole(size), device: whole(device) };
  });
}

const INPUTS: Record<string, Ties['input']> = { PIPE: 'pipe', FIFO: 'pipe', unix: 'pipe', REG: 'file' };

/** A socket's name is `HOST:PORT`, and then `->HOST:PORT` if it is connected. */
function socketsOf({ T: state, n: name = '' }: LsofRow): TcpSocket[] {
  if (state !== 'ST=LISTEN' && state !== 'ST=ESTABLISHED') return [];
  const [port = 0, peerPort] = name.split('->').map((end) => Number(end.split(':').at(-1)));
  return [{ port, peerPort }];
}

export function tiesOf(rows: LsofRow[]): Map<number, Ties> {
  return new Map(
    Array.from(
      groupBy(rows, ({ pid }) => pid),
      ([pid, open]) => {
        const output = openFilesOf(open.filter(({ f }) => f === '1')).find(({ deleted }) => !deleted)?.path;
        const input = INPUTS[open.find(({ f }) => f === '0')?.t ?? ''];
        return [pid, { sockets: open.flatMap(socketsOf), input, output }];
      },
    ),
  );
}
