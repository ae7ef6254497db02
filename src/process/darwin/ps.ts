import { spawnSync } from 'node:child_process';
import { shortHash } from '../../core/hash.ts';
import { safeName } from '../../core/safe-text.ts';
import { KiB, MiB } from '../../core/units.ts';
import { formatIdentity, formatInstanceId, type InstanceId, type ProcessFacts } from '../facts.ts';

/** `tdev` rather than `tty`: looking up the terminals' names is most of what `ps` costs. */
export const PS_COLUMNS = 'pid=,ppid=,pgid=,uid=,state=,tdev=,time=,rss=,lstart=,ucomm=';
/** Dates and decimals follow the locale otherwise. */
export const PLAIN_LOCALE = { LC_ALL: 'C', TZ: 'UTC0' };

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

const PS_ROW =
  /^\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s+(-?\d{1,12})\s+(\S+)\s+(\S+)\s+(\d{1,12}):(\d\d\.\d\d)\s+(\d{1,12})\s+\w{3} (\w{3} [ \d]\d) (\d\d:\d\d:\d\d) (\d{4})\s(.*)$/s;

/** Rows of `ps -o PS_COLUMNS`. Skips what does not match, such as the tail of a name that holds a newline. */
export function parsePs(text: string): PsRow[] {
  return text.split('\n').flatMap((line) => {
    const [, pid, ppid, pgid, uid, state = '', tty, minutes, seconds, rss, day, time, year, ucomm = ''] =
      PS_ROW.exec(line) ?? [];
    const startedAt = pid ? Date.parse(`${day} ${year} ${time} UTC`) : Number.NaN;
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

export type DarwinBoot = Pick<InstanceId, 'boot' | 'pidNamespace'>;

export const darwinBoot = (bootSessionUuid: string): DarwinBoot => ({
  boot: shortHash(bootSessionUuid.trim()),
  pidNamespace: '0',
});

/** `ucomm` is the executable's file name, which a process cannot rewrite. */
export function factsOfRow(row: PsRow, machine: DarwinBoot): ProcessFacts {
  const { pid, ppid, pgid, uid, startedAt } = row;
  const instanceId = formatInstanceId({ ...machine, pid, stamp: startedAt / 1000 });
  const identity = formatIdentity(instanceId, row.ucomm);
  return {
    pid,
    ppid,
    pgid,
    uid,
    name: safeName(row.ucomm),
    startedAt,
    instanceId,
    identity,
    zombie: row.state[0] === 'Z',
  };
}

/** Runs a system command to its end. Its status is ignored: these commands fail when any one thing asked is missing. */
export type RunSync = (file: string, args: string[]) => string;

export const OUTPUT_LIMIT_BYTES = 64 * MiB;

export function runSync(file: string, args: string[]): string {
  const { error, stdout, stderr } = spawnSync(file, args, {
    env: PLAIN_LOCALE,
    encoding: 'utf8',
    timeout: 10_000,
    maxBuffer: OUTPUT_LIMIT_BYTES,
  });
  if (error) throw error;
  if (!stdout && stderr) throw new Error(`${file} failed: ${stderr.trim()}`);
  return stdout;
}

export const readDarwinBoot = (run: RunSync = runSync): DarwinBoot =>
  darwinBoot(run('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid']));

/** ps refuses the whole list if one number is too large to be a PID. */
const isPossible = (pid: number): boolean => Number.isInteger(pid) && pid > 0 && pid <= 99_999;

export function readDarwinProcesses(pids: number[], machine: DarwinBoot, run: RunSync = runSync): ProcessFacts[] {
  const rows = parseListing(
    run('/bin/ps', ['-xww', '-o', PS_COLUMNS, '-p', [process.pid, ...pids.filter(isPossible)].join(',')]),
  );
  return rows.filter((row) => pids.includes(row.pid)).map((row) => factsOfRow(row, machine));
}
