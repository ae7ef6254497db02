// Reads the text of `/proc/PID/status`.
import { constants } from 'node:os';
import { KiB } from '../../core/units.ts';
import { resetsSignals } from '../launch.ts';
import { field, sumOfFields } from './kernel-files.ts';

/** The effective user. */
export function parseUid(status: string): number | undefined {
  const uid = /^Uid:\s+\d+\s+(\d+)/m.exec(status)?.[1];
  return uid === undefined ? undefined : Number(uid);
}

/** Mapped files are cache, and are left out. Sandboxed kernels such as gVisor give only the resident size. */
export function parseMemoryBytes(status: string): number {
  const resident = field(status, 'RssAnon:') ?? field(status, 'VmRSS:') ?? 0;
  return (resident + sumOfFields(status, ['RssShmem:', 'VmSwap:'])) * KiB;
}

/** Ignored, caught and pending. The last four digits hold every signal that we ask about. */
const MASKS = {
  SigIgn: /^SigIgn:\s+\w*?(\w{1,4})$/m,
  SigCgt: /^SigCgt:\s+\w*?(\w{1,4})$/m,
  ShdPnd: /^ShdPnd:\s+\w*?(\w{1,4})$/m,
};

/** A mask that is missing holds no signal. */
export function hasSignal(status: string, mask: keyof typeof MASKS, name: NodeJS.Signals): boolean {
  const bits = Number.parseInt(MASKS[mask].exec(status)?.[1] ?? '0', 16);
  return (bits & (1 << (constants.signals[name] - 1))) !== 0;
}

export function ignoresHangup(status: string, executable: string): boolean | undefined {
  if (hasSignal(status, 'SigIgn', 'SIGHUP')) return true;
  return hasSignal(status, 'SigCgt', 'SIGHUP') || resetsSignals(executable) ? undefined : false;
}
