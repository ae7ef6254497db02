import type { Client, ProcessReading } from '../../model/snapshot.ts';
import type { Tree } from './tree.ts';

export interface McpServer {
  pid: number;
  /** Its name in the client's configuration, else its process's. */
  name: string;
  /** Configured for the user, so that every session starts a copy. */
  isGlobal: boolean;
  memoryBytes: number;
}

/** One living agent session. `cwd`, `sessionId` and `transcript` are outside text. */
export interface Session {
  process: ProcessReading;
  client: Client;
  project?: string;
  cwd?: string;
  sessionId?: string;
  transcript?: string;
  status?: 'busy' | 'idle' | 'waiting';
  lastActiveAt?: number;
  tree: Tree;
  memoryBytes: number;
  /** Unknown until the monitor has watched it for a while. */
  growthBytesPerHour?: number;
  mcpServers: McpServer[];
  /** Codex's background server. It is listed for the memory that it holds, and never closed. */
  isSharedServer?: boolean;
}

export function idleMsOf({ status, lastActiveAt }: Session, now: number): number | undefined {
  if (status === 'busy') return 0;
  return lastActiveAt === undefined ? undefined : Math.max(0, now - lastActiveAt);
}

export const nameOf = ({ process, project }: Session): string => `${process.pid}${project ? ` (${project})` : ''}`;
