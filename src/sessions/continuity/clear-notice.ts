import { sumOf } from '../../core/lists.ts';
import { formatBytes } from '../../core/units.ts';
import { processTable } from '../../process/table.ts';

type Row = { pid: number; ppid: number; memoryBytes: number };

function treeBytes(rootPid: number, table: Row[]): number {
  const tree = new Set(table.filter(({ pid }) => pid === rootPid));
  for (const { pid } of tree) for (const row of table) if (row.ppid === pid) tree.add(row);
  return sumOf(tree, ({ memoryBytes }) => memoryBytes);
}

/** For the person who has just typed `/clear`, if the session is large. */
export function clearNotice(
  pid: number | undefined,
  largeBytes: number,
  readTable: () => Row[] = () => processTable.list(),
): string | undefined {
  const bytes = pid === undefined ? 0 : treeBytes(pid, readTable());
  if (bytes === 0 || bytes < largeBytes) return undefined;
  return `mac-pressure: this session still holds ${formatBytes(bytes)}. /clear frees none of it; only leaving does. Type /exit and start a new one.`;
}
