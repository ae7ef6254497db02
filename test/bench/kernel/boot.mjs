import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { gunzipSync } from 'node:zlib';

export const RAM_MIB = 640;
/** A modest SSD. Without a limit, swap would be as fast as the host's page cache. */
const THROTTLE = 'throttling.bps-total=200000000,throttling.iops-total=10000';
/** Emulated, the guest's clock counts one nanosecond for each instruction, so a busy host does not look like a stall. */
export const ACCELERATORS = {
  tcg: ['-accel', 'tcg', '-icount', 'shift=0', '-rtc', 'clock=vm'],
  kvm: ['-accel', 'kvm'],
};
const TIMEOUT_MS = 30 * 60_000;

/** The agent's events and the OOM killer's, in order, each with its time on the clock of the trace. */
export function parseConsole(text) {
  const lines = Array.from(text.matchAll(/\[ *(\d+\.\d+)\] (?:bench (\{.*\})|Out of memory: Killed process (\d+))/g));
  const events = lines.map(([, uptime, json, pid]) => ({
    uptimeMs: uptime * 1000,
    ...(json ? JSON.parse(json) : { event: 'oom', pid: Number(pid) }),
  }));
  const bootedAt = Math.max(...events.filter(({ at }) => at).map(({ at, uptimeMs }) => at - uptimeMs));
  return events.map(({ uptimeMs, ...event }) => ({ ...event, at: Math.round(bootedAt + uptimeMs) }));
}

/** Plays one story in a guest with no network device. Leaves `<output>.log` and `<output>.jsonl.gz`. */
export async function boot({ kernel, disk, accel, output }, name, { swapMib }, conduct) {
  const [log, trace] = [`${output}.log`, `${output}.jsonl.gz`];
  const kernelLine = [
    'console=ttyS0 loglevel=5 printk.devkmsg=on panic=-1 mitigations=off root=/dev/nvme0n1 rootwait rw init=/init',
    `story=${name} conduct=${conduct} swap_mib=${swapMib}`,
  ].join(' ');
  const args = [
    ...[
      '-nodefaults',
      '-nic',
      'none',
      '-display',
      'none',
      '-no-reboot',
      ...ACCELERATORS[accel],
      '-smp',
      1,
      '-m',
      RAM_MIB,
    ],
    ...['-kernel', kernel, '-append', kernelLine, '-serial', `file:${log}`, '-serial', `file:${trace}`],
    ...['-drive', `file=${disk},format=raw,if=none,id=root,snapshot=on,${THROTTLE}`],
    ...['-device', 'nvme,drive=root,serial=root'],
  ];
  await promisify(execFile)('qemu-system-x86_64', args, { timeout: TIMEOUT_MS });
  const events = parseConsole(readFileSync(log, 'utf8'));
  const ended = events.find(({ event }) => event === 'ended');
  if (!ended) throw new Error(`The story did not end. See ${log}.`);
  const lines = gunzipSync(readFileSync(trace)).toString().trim().split('\n');
  return { events, snapshots: lines.map((line) => JSON.parse(line)).filter(({ at }) => at <= ended.at) };
}
