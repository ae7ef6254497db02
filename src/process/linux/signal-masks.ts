import { constants } from 'node:os';

/** Ignored, caught and pending. The last four digits hold every signal that we ask about. */
const MASKS = {
  SigIgn: /^SigIgn:\s+\w*?(\w{1,4})$/m,
  SigCgt: /^SigCgt:\s+\w*?(\w{1,4})$/m,
  ShdPnd: /^ShdPnd:\s+\w*?(\w{1,4})$/m,
};

/** Whether a mask in the text of `/proc/PID/status` holds this signal. One that is missing holds none. */
export function hasSignal(status: string, mask: keyof typeof MASKS, name: NodeJS.Signals): boolean {
  const bits = Number.parseInt(MASKS[mask].exec(status)?.[1] ?? '0', 16);
  return (bits & (1 << (constants.signals[name] - 1))) !== 0;
}
