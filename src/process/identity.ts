import { readlinkSync } from 'node:fs';
import { type DarwinBoot, readDarwinBoot, readDarwinProcesses } from './darwin/ps.ts';
import { type ProcessFacts, parseInstanceId } from './facts.ts';
import { type LinuxBoot, readLinuxBoot, readLinuxProcess } from './linux/stat.ts';

let cachedBoot: DarwinBoot | LinuxBoot | undefined;

function thisBoot(): DarwinBoot | LinuxBoot {
  cachedBoot ??= process.platform === 'darwin' ? readDarwinBoot() : readLinuxBoot();
  return cachedBoot;
}

/** Fresh from the kernel, without those that are gone. Throws when it may not look, which never means "gone". */
export function readProcesses(pids: number[]): ProcessFacts[] {
  const boot = thisBoot();
  if (!('bootedAt' in boot)) return pids.length > 0 ? readDarwinProcesses(pids, boot) : [];
  // A sandbox may show the /proc from outside it. A signal to one of those PIDs would reach another process.
  if (readlinkSync('/proc/self') !== String(process.pid)) throw new Error("/proc is another PID namespace's");
  return pids.flatMap((pid) => readLinuxProcess(pid, boot) ?? []);
}

export function readProcess(pid: number): ProcessFacts | undefined {
  return readProcesses([pid])[0];
}

let cachedInstanceId: string | undefined;

export function ownInstanceId(): string {
  cachedInstanceId ??= readProcess(process.pid)?.instanceId;
  if (!cachedInstanceId) throw new Error('this process is missing from the process table');
  return cachedInstanceId;
}

/** Nearest first. */
export function readAncestors(pid = process.pid): ProcessFacts[] {
  const line: ProcessFacts[] = [];
  let facts = readProcess(pid);
  while (facts && facts.ppid > 0 && !line.some((seen) => seen.pid === facts?.ppid)) {
    facts = readProcess(facts.ppid);
    if (facts) line.push(facts);
  }
  return line;
}

/** `unseen`: it lives in another PID namespace, so nothing can be said from here. Takes an instance id or an identity. */
export function lifeOf(instanceIdOrIdentity: string): 'alive' | 'gone' | 'unseen' {
  const instanceId = parseInstanceId(instanceIdOrIdentity);
  if (instanceId?.boot !== thisBoot().boot) return 'gone';
  if (instanceId.pidNamespace !== thisBoot().pidNamespace) return 'unseen';
  const facts = readProcess(instanceId.pid);
  return facts && !facts.zombie && parseInstanceId(facts.instanceId)?.stamp === instanceId.stamp ? 'alive' : 'gone';
}
