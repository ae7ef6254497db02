import { printable } from '../../core/safe-text.ts';
import { activeReasons, isRecovering, labelOf, type Verdict } from '../../core/verdict.ts';
import { tinted } from './paint.ts';

const MAX_DETAIL_CHARS = 60;

function detailOf(verdict: Verdict): string | undefined {
  const { light, off, fault } = verdict;
  if (off) return undefined;
  if (light === 'UNKNOWN') return fault?.cause;
  const [active] = activeReasons(verdict);
  return active?.text ?? (isRecovering(verdict) ? 'recovering' : undefined);
}

/** The light and its worst reason, short enough to share a line. */
export function statusLine(verdict: Verdict, colour: boolean): string {
  const label = `● ${labelOf(verdict)}`;
  const light = colour ? tinted(verdict.light, label) : label;
  const detail = detailOf(verdict);
  return detail ? `${light} ${printable(detail, MAX_DETAIL_CHARS)}` : light;
}
