import { realMac } from './darwin/mac.ts';
import { DarwinProcessTable } from './darwin/table.ts';
import { LinuxProcessTable } from './linux/table.ts';
import type { ProcessTable } from './types.ts';

/** The processes of this machine. It reads nothing until it is asked. */
export const processTable: ProcessTable =
  process.platform === 'darwin' ? new DarwinProcessTable(realMac) : new LinuxProcessTable();
