import { spawnSync } from 'node:child_process';
import { safeName } from '../../model/safe-text.ts';
import { KiB } from '../../model/units.ts';
import { type Birth, formatBirth, formatIdentity, type ProcessFacts, shortHash } from './facts.ts';

export const PS_COLUMNS = 'pid=,ppid=,pgid=,uid=,state=,tty=,time=,rss=,lstart=,ucomm=';
/** Dates and decimals follow the locale otherwise. */
export const PLAIN_LOCALE = { LC_ALL: 'C', TZ: 'UTC0' };

export interface PsRow {
  pid: number;
  ppid: number;
  pgid: number;
  uid: number;
  state: string;
  tty?: string;
  cpuSeconds: number;
  residentBytes: number;
  startedAt: number;
  /** Unescaped: clean it before showing it. */
  ucomm: string;
}

const PS_ROW =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+(\S+)\s+(\S+)\s+(\d+):(\d\d\.\d\d)\s+(\d+)\s+\w{3} (\w{3} [ \d]\d) (\d\d:\d\d:\d\d) (\d{4})\s(.*)$/s;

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

export type DarwinBoot = Pick<Birth, 'boot' | 'pidNamespace'>;

export const darwinBoot = (bootSessionUuid: string): DarwinBoot => ({
  boot: shortHash(bootSessionUuid.trim()),
  pidNamespace: '0',
});

/** `ucomm` is the executable's file name, which a process cannot rewrite. */
export function factsOfRow(row: PsRow, machine: DarwinBoot): ProcessFacts {
  const { pid, ppid, pgid, uid, startedAt } = row;
  const birth = formatBirth({ ...machine, pid, stamp: startedAt / 1000 });
  const identity = formatIdentity(birth, row.ucomm);
  return { pid, ppid, pgid, uid, name: safeName(row.ucomm), startedAt, birth, identity, zombie: row.state[0] === 'Z' };
}

function run(file: string, args: string[]): string {
  const { error, stdout, stderr } = spawnSync(file, args, { env: PLAIN_LOCALE, encoding: 'utf8', timeout: 10_000 });
  if (error) throw error;
  if (!stdout && stderr) throw new Error(`${file} failed: ${stderr.trim()}`);
  return stdout;
}

export const readDarwinBoot = (): DarwinBoot => darwinBoot(run('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid']));

export function readDarwinProcesses(pids: number[], machine: DarwinBoot): ProcessFacts[] {
  // ps can exit 0 with no output when it cannot read the table. Our own row tells that from "all gone".
  const rows = parsePs(run('/bin/ps', ['-xww', '-o', PS_COLUMNS, '-p', [process.pid, ...pids].join(',')]));
  if (!rows.some((row) => row.pid === process.pid)) throw new Error('ps could not read the process table');
  return rows.filter((row) => pids.includes(row.pid)).map((row) => factsOfRow(row, machine));
}
