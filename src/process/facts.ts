import { codeOf } from '../core/errors.ts';
import { shortHash } from '../core/hash.ts';

/** One row of the process table. */
export interface ProcessFacts {
  pid: number;
  ppid: number;
  pgid: number;
  uid: number;
  /** The kernel's name for it, as safe text. */
  name: string;
  /** A path on Linux, and '' where that is hidden. A file name, cut to 16 bytes, on macOS. Raw: never show or store it. */
  executable: string;
  /** For display and ordering: it moves with the clock on Linux, and has whole seconds on macOS. */
  startedAt: number;
  /** Names this process and no other, ever, and survives `exec`. Safe as a file name. */
  instanceId: string;
  /** `instanceId` and a hash of the executable, so it changes with `exec`. It is checked before every signal. */
  identity: string;
  zombie: boolean;
  cpuSeconds: number;
  memoryBytes: number;
  /** The device path of its controlling terminal. */
  terminal?: string;
  /** Its process group has its terminal, so a shell waits for it. */
  isForeground?: boolean;
  /** Linux: it is still a copy of its parent. This shows an `exec` of the same executable. */
  isFork?: boolean;
  /** Linux: as `nohup` leaves it. Left out for a program that hides the sign. */
  ignoresHangup?: boolean;
}

/** The parts of `ProcessFacts.instanceId`. */
export interface InstanceId {
  boot: string;
  pidNamespace: string;
  pid: number;
  /** The kernel's own start stamp. */
  stamp: number;
}

export const formatInstanceId = ({ boot, pidNamespace, pid, stamp }: InstanceId): string =>
  `${boot}-${pidNamespace}-${pid}-${stamp}`;

/** Takes an instance id or an identity. */
export function parseInstanceId(text: string): InstanceId | undefined {
  const [, boot, pidNamespace, pid, stamp] = /^(\w+)-(\w+)-(\d+)-(\d+)(?:-\w+)?$/.exec(text) ?? [];
  return boot && pidNamespace ? { boot, pidNamespace, pid: Number(pid), stamp: Number(stamp) } : undefined;
}

export const pidOfInstance = (instanceId = ''): number | undefined => parseInstanceId(instanceId)?.pid;

/** Whether the first of two instance ids is of the process that started earlier, in any namespace. False where one is no such id. */
export function startedBefore(first: string, second: string): boolean {
  const [a, b] = [parseInstanceId(first), parseInstanceId(second)];
  return !!a && !!b && (a.stamp - b.stamp || a.pid - b.pid) < 0;
}

export const formatIdentity = (instanceId: string, executable: string): string =>
  `${instanceId}-${shortHash(executable)}`;

export const instanceIdOf = (identity = ''): string => identity.slice(0, identity.lastIndexOf('-'));

type Identified = { pid: number; identity?: string };

/** Whether `mac-pressure keep` listed it. Compares instance ids, so that a process stays kept through `exec`. */
export function isKept(kept: Identified[], { pid, identity }: Identified): boolean {
  return kept.some((entry) => entry.pid === pid && instanceIdOf(entry.identity) === instanceIdOf(identity));
}

export const isTerminal = (path = ''): boolean => /^\/dev\/(pts\/|tty|console)/.test(path);

/** The user that we act as, to compare with a row's `uid`. */
export const ownUid = (): number => process.geteuid?.() ?? 0;

/** Start times have whole seconds on macOS, and on Linux count from a boot time that has. */
export const START_SLACK_MS = 1000;

/** No system has a PID of more than seven digits. */
export const parsePid = (text = ''): number | undefined => (/^[1-9]\d{0,6}$/.test(text) ? Number(text) : undefined);

/** Whether it can be a descendant of `earlier`, by instance ids, which no change of the clock disturbs. */
export function isStartedSince(instanceId: string, earlier: string): boolean {
  const [one, other] = [parseInstanceId(instanceId), parseInstanceId(earlier)];
  return (
    !!one && !!other && one.boot === other.boot && one.pidNamespace === other.pidNamespace && one.stamp >= other.stamp
  );
}

/** For a walk up from a process: with `hidepid`, its line ends at the first ancestor that is another user's. */
export function readVisible(source: { read(pids: number[]): ProcessFacts[] }, pids: number[]): ProcessFacts[] {
  try {
    return source.read(pids);
  } catch (error) {
    if (pids.includes(process.pid) || (codeOf(error) !== 'EACCES' && codeOf(error) !== 'EPERM')) throw error;
    return pids.length > 1 ? pids.flatMap((pid) => readVisible(source, [pid])) : [];
  }
}
