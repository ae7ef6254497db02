// What a Mac's processes hold open, as `lsof` tells it.
import { groupBy } from '../../core/lists.ts';
import { isTerminal } from '../facts.ts';
import type { IoCounters, OpenFile, PipeEnd, PortUse, ProcessIo, TcpSocket } from '../types.ts';
import type { Mac } from './mac.ts';

const LSOF = '/usr/sbin/lsof';
const QUICK_TIMEOUT_MS = 3000;
const SLOW_TIMEOUT_MS = 15_000;

/** One open file: its process, and its fields by the letters of `lsof -F`. */
type LsofRow = { pid: number } & Partial<Record<'f' | 'a' | 't' | 's' | 'k' | 'd' | 'D' | 'n' | 'o' | 'T', string>>;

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
    } else if (row && /^[atskdDno]$/.test(letter)) {
      row[letter as 'n'] = letter === 'n' ? unescaped(value) : value;
    }
  }
  return rows;
}

/** In the plain locale every byte outside ASCII is printed as `\xNN`. */
function unescaped(name: string): string {
  return name.replace(/(?:\\x[0-9a-f]{2})+/g, (run) => Buffer.from(run.replaceAll('\\x', ''), 'hex').toString());
}

const folderArgs = (pids: number[]): string[] => ['-nPw', '-a', '-d', 'cwd', '-p', pids.join(','), '-Ffn'];

export const readFolder = (mac: Mac, pid: number): string | undefined =>
  parseLsof(mac.runSync(LSOF, folderArgs([pid]))).find(({ n }) => n?.startsWith('/'))?.n;

export async function readFolders(mac: Mac, pids: number[]): Promise<Map<number, string>> {
  const rows = parseLsof(await mac.run(LSOF, folderArgs(pids), QUICK_TIMEOUT_MS));
  return new Map(rows.flatMap(({ pid, n: path }) => (path?.startsWith('/') ? [[pid, path] as const] : [])));
}

async function listDescriptors(mac: Mac, pids: number[]): Promise<LsofRow[]> {
  if (pids.length === 0) return [];
  const args = ['-nPw', '+L', '-a', '-d', '0-99999', '-p', pids.join(','), '-FfatskdDnT'];
  return parseLsof(await mac.run(LSOF, args, pids.length > 50 ? SLOW_TIMEOUT_MS : QUICK_TIMEOUT_MS));
}

const whole = (text = ''): number | undefined => (/^(\d{1,18}|0x[\da-f]{1,16})$/.test(text) ? Number(text) : undefined);

export function openFilesOf(rows: LsofRow[]): OpenFile[] {
  return rows.flatMap(({ pid, a: access, t: type, s: size, k: links, D: device, n: path }) => {
    const deleted = links === '0';
    if (type !== 'REG' || !path?.startsWith('/') || !(deleted || access === 'w' || access === 'u')) return [];
    return { pid, path, deleted, bytes: whole(size), device: whole(device) };
  });
}

export async function readOpenFiles(mac: Mac, pids: number[]): Promise<OpenFile[]> {
  return openFilesOf(await listDescriptors(mac, pids));
}

const INPUTS: Record<string, ProcessIo['input']> = { PIPE: 'pipe', FIFO: 'pipe', unix: 'socket', REG: 'file' };

/** A socket's name is `HOST:PORT`, and then `->HOST:PORT` if it is connected. */
function socketOf({ n: name = '' }: LsofRow): TcpSocket {
  const [port = 0, peerPort] = name.split('->').map((end) => Number(end.split(':').at(-1)));
  return { port, peerPort };
}

const isOpenSocket = ({ T: state }: LsofRow): boolean => state === 'ST=LISTEN' || state === 'ST=ESTABLISHED';

/** A Mac gives each end of a pipe an address, and names the other end after an arrow. */
const otherEndOf = ({ n: name }: Pick<LsofRow, 'n'>): string | undefined => name?.replace('->', '');

export async function readIo(mac: Mac, pids: number[]): Promise<Map<number, ProcessIo>> {
  const found = new Map<number, ProcessIo>();
  for (const [pid, open] of groupBy(await listDescriptors(mac, pids), (row) => row.pid)) {
    const [stdout, stderr] = ['1', '2'].map((fd) => openFilesOf(open.filter(({ f }) => f === fd))[0]);
    const [output, errors] = [stdout, stderr].map((file) => (file?.deleted ? undefined : file?.path));
    const hiddenOutputs = stdout?.deleted
      ? openFilesOf(open).flatMap((file) => (file.deleted ? [] : file.path))
      : undefined;
    const { t: type = '', d: inputId } = open.find(({ f }) => f === '0') ?? {};
    const pipeIds = open.flatMap((row) => (Number(row.f) > 2 && row.t === 'PIPE' ? (otherEndOf(row) ?? []) : []));
    const readsTerminal = open.some(({ f, n }) => n === '/dev/tty' || (f === '0' && isTerminal(n)));
    const sockets = open.filter(isOpenSocket).map(socketOf);
    found.set(pid, { sockets, input: INPUTS[type], inputId, pipeIds, readsTerminal, output, errors, hiddenOutputs });
  }
  return found;
}

/** An offset is printed as `0t` and decimal digits, or in hexadecimal. */
export async function readIoBytes(mac: Mac, pids: number[]): Promise<Map<number, IoCounters>> {
  const offsets = new Map<number, IoCounters>();
  if (pids.length === 0) return offsets;
  const args = ['-bnPw', '-o', '-a', '-d', '0-99999', '-p', pids.join(','), '-Ffto'];
  for (const { pid, t: type, o } of parseLsof(await mac.run(LSOF, args, QUICK_TIMEOUT_MS))) {
    const offset = whole(o?.replace(/^0t/, ''));
    if (type === 'REG' && offset !== undefined) offsets.set(pid, { bytes: (offsets.get(pid)?.bytes ?? 0) + offset });
  }
  return offsets;
}

export function readStreams(mac: Mac, pid: number): string[] {
  const rows = parseLsof(mac.runSync(LSOF, ['-nPw', '-a', '-d', '0,1,2', '-p', `${pid}`, '-Ffn']));
  return rows.length > 0 ? ['0', '1', '2'].map((fd) => rows.find(({ f }) => f === fd)?.n ?? '') : [];
}

export function listPipeEnds(mac: Mac): PipeEnd[] {
  return parseLsof(mac.runSync(LSOF, ['-nPw', '-a', '-d', '0,1,2', '-Fftdn'])).flatMap(({ pid, f, t, d, n }) => {
    const pipe = f === '0' ? d : otherEndOf({ n });
    return t === 'PIPE' && pipe ? { pid, pipe, isInput: f === '0' } : [];
  });
}

/** By PID. It keeps no rows, of which a full table has hundreds of thousands. */
async function countDescriptors(mac: Mac, args: string[]): Promise<Map<number, number>> {
  const byProcess = (await mac.run(LSOF, args, SLOW_TIMEOUT_MS)).split(/^p(?=\d{1,7}$)/m).slice(1);
  return new Map(byProcess.map((text) => [Number.parseInt(text, 10), text.match(/^f\d/gm)?.length ?? 0]));
}

export const countPtys = (mac: Mac): Promise<Map<number, number>> =>
  countDescriptors(mac, ['-nPw', '-Ff', '/dev/ptmx']);

export const countOpenFiles = (mac: Mac): Promise<Map<number, number>> =>
  countDescriptors(mac, ['-bnPw', '-Ff', '-a', `-u${mac.uid}`, '-d', '0-9999999']);

export async function listPortHolders(mac: Mac): Promise<PortUse[]> {
  const rows = parseLsof(await mac.run(LSOF, ['-bnPw', '-Ffn', '-iTCP'], SLOW_TIMEOUT_MS));
  return rows.map((row) => ({ ...socketOf(row), pid: row.pid }));
}

export async function isOwnConnection(mac: Mac, fromPort: number, toPort: number): Promise<boolean> {
  const args = ['-bnPw', '-Ffn', '-a', `-u${mac.uid}`, `-iTCP@127.0.0.1:${fromPort}`];
  const rows = parseLsof(await mac.run(LSOF, args, SLOW_TIMEOUT_MS));
  return rows.some(({ n: name }) => name === `127.0.0.1:${fromPort}->127.0.0.1:${toPort}`);
}
