import { firstFew } from '../../core/lists.ts';
import { printable } from '../../core/safe-text.ts';
import { formatBytes, plural } from '../../core/units.ts';
import type { Verdict } from '../../core/verdict.ts';
import { memoryOf } from '../../process/tree.ts';

const SHOWN_PORTS = 2;

/** The one line in which the check, `watch` and `sessions` mention leftovers. What is kept needs no reminder. */
export function leftoversLine({ leftovers = [] }: Verdict): string[] {
  const left = leftovers.filter(({ kept }) => !kept);
  if (left.length === 0) return [];
  const ports = left.flatMap((leftover) => leftover.ports ?? []);
  const figures = [
    formatBytes(memoryOf(left)),
    ...(ports.length > 0 ? [`${ports.length > 1 ? 'ports' : 'port'} ${firstFew(ports, SHOWN_PORTS)}`] : []),
  ];
  return [
    printable(`Ended sessions left ${plural(left.length, 'job')} (${figures.join(', ')}): mac-pressure leftovers`),
  ];
}
