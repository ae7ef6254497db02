import { KiB } from '../../core/units.ts';

export const TOP = '/usr/bin/top';
export const TOP_ARGS = ['-l', '1', '-s', '0', '-F', '-R', '-o', 'mem', '-stats', 'pid,mem'];

const ROW = /^(\d{1,7})[*-]? +(\d{1,9})([BKMGT])[+-]?(?: |$)/gm;

/** Footprints by PID, from the last table whose columns begin with PID and MEM. */
export function parseTop(text: string): Map<number, number> {
  const tables = text.split(/^PID +MEM\b.*$/m);
  const rows = tables.length > 1 ? [...(tables.at(-1) as string).matchAll(ROW)] : [];
  return new Map(rows.map(([, pid, size, unit = '']) => [Number(pid), Number(size) * KiB ** 'BKMGT'.indexOf(unit)]));
}
