import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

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

/** Plays one story in a guest with no network device. Leaves its console in `log`, and what it hands over in `trace`. */
export async function boot({ kernel, disk, accel }, { ramMib, swapMib }, settings, { log, trace }) {
  const kernelLine = [
    'console=ttyS0 loglevel=5 printk.devkmsg=on panic=-1 mitigations=off root=/dev/nvme0n1 rootwait rw init=/init',
    ...Object.entries({ ...settings, swap_mib: swapMib }).map(([name, value]) => `${name}=${value}`),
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
      ramMib,
    ],
    ...['-kernel', kernel, '-append', kernelLine, '-serial', `file:${log}`, '-serial', `file:${trace}`],
    ...['-drive', `file=${disk},format=raw,if=none,id=root,snapshot=on,${THROTTLE}`],
    ...['-device', 'nvme,drive=root,serial=root'],
  ];
  await promisify(execFile)('qemu-system-x86_64', args, { timeout: TIMEOUT_MS });
}
