// Turns a listing by `ps` into rows of the process table.
import { safeName } from '../../core/safe-text.ts';
import { KiB } from '../../core/units.ts';
import { formatIdentity, formatInstanceId, type InstanceId, type ProcessFacts } from '../facts.ts';

export const PS = '/bin/ps';
export const PS_TIMEOUT_MS = 10_000;

/** `tdev` rather than `tty`: looking up the terminals' names is most of what `ps` costs. */
const COLUMNS = 'pid=,ppid=,pgid=,uid=,state=,tdev=,time=,rss=,lstart=,ucomm=';

/** ps refuses the whole list if one number is too large to be a PID. */
const isPossible = (pid: number): boolean => Number.isInteger(pid) && pid > 0 && pid <= 99_999;

/** For every process, or for these and our own. */
export function listingArgs(pids?: number[]): string[] {
  if (!pids) return ['-axww', '-o', COLUMNS];
  return ['-xww', '-o', COLUMNS, '-p', [process.pid, ...pids.filter(isPossible)].join(',')];
}

/** One line of a listing, as it was printed. */
export interface PsRow {
  pid: number;
  ppid: number;
  pgid: number;
  uid: number;
  state: string;
  /** `major/minor`, or a name. */
  tty?: string;
  cpuSeconds: number;
  residentBytes: number;
  startedAt: number;
  /** Unescaped: clean it before showing it. */
  ucomm: string;
}

/** From `lstart` without its weekday, as in `Jan  2 03:04:05 2026`. Commands are run with their time zone set to UTC. */
export const parseStartTime = (text: string): number => Date.parse(text.replace(/ (\S+) (\d{4})$/, ' $2 $1 UTC'));

const PS_ROW =
  /^\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s+(-?\d{1,12})\s+(\S+)\s+(\S+)\s+(\d{1,12}):(\d\d\.\d\d)\s+(\d{1,12})\s+\w{3} (\w{3} [ \d]\d \d\d:\d\d:\d\d \d{4})\s(.*)$/s;

/** Skips what does not match, such as the tail of a name that holds a newline. */
export function parsePs(text: string): PsRow[] {
  return text.split('\n').flatMap((line) => {
    const [, pid, ppid, pgid, uid, state = '', tty, minutes, seconds, rss, start, ucomm = ''] = PS_ROW.exec(line) ?? [];
    const startedAt = start ? parseStartTime(start) : Number.NaN;
    if (Number.isNaN(startedAt)) return [];
    return {
      pid: Number(pid),
      ppid: Number(ppid),
      pgid: Number(pgid),
      uid: Number(uid),
      state,
      tty: tty === '??' ? undefined : tty,
      cpuSeconds: Number(minutes) * 60 + Number(seconds),
      residentBytes: Number(rss) * KiB,
      startedAt,
      ucomm: ucomm.trim(),
    };
  });
}

/** ps can exit 0 with no output when it cannot read the table. Our own row tells that from "all gone". */
export function parseListing(text: string): PsRow[] {
  const rows = parsePs(text);
  if (!rows.some((row) => row.pid === process.pid)) throw new Error('ps could not read the process table');
  return rows;
}

/** ps could not read the task, so the zeros in this row are no measurements. */
export const isUnmeasured = ({ state }: PsRow): boolean => state[0] === '?';

/** From `major/minor`. The console's major is 0. */
function terminalOf(device: string | undefined): string | undefined {
  const minor = /^[1-9]\d*\/(\d{1,3})$/.exec(device ?? '')?.[1];
  return minor && `/dev/ttys${minor.padStart(3, '0')}`;
}

/** `ucomm` is the executable's file name, which a process cannot rewrite. */
export function factsOfRow(
  row: PsRow,
  scope: Pick<InstanceId, 'boot' | 'pidNamespace'>,
  memoryBytes = row.residentBytes,
): ProcessFacts {
  const { pid, ppid, pgid, uid, startedAt, cpuSeconds, ucomm } = row;
  const instanceId = formatInstanceId({ ...scope, pid, stamp: startedAt / 1000 });
  return {
    pid,
    ppid,
    pgid,
    uid,
    name: safeName(ucomm),
    executable: ucomm,
    startedAt,
    instanceId,
    identity: formatIdentity(instanceId, ucomm),
    zombie: row.state[0] === 'Z',
    cpuSeconds,
    memoryBytes,
    terminal: terminalOf(row.tty),
    isForeground: row.state.includes('+') || undefined,
  };
}
