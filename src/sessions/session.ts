import type { ClientId } from '../clients/index.ts';
import { quoteName } from '../core/safe-text.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import type { Variables } from '../process/launch.ts';
import type { Tree } from './tree.ts';

export interface McpServer {
  pid: number;
  /** Its name in the client's configuration, else its process's. */
  name: string;
  /** Configured for the user, so that every session starts a copy. */
  isGlobal: boolean;
  memoryBytes: number;
}

/** What Claude Code's daemon knows a background session by, and the variables that lead to that daemon. */
export interface BackgroundJob {
  id: string;
  variables: Variables;
}

/** One living agent session. `cwd`, `sessionId` and `transcript` are outside text. */
export interface OpenSession {
  process: ProcessReading;
  client: ClientId;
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
  job?: BackgroundJob;
  /** What Codex's server holds and runs for it, or may. */
  served?: { transcripts: string[]; commands: ProcessReading[] };
  /** Codex's background server. It is listed for the memory that it holds, and never closed. */
  isSharedServer?: boolean;
  /** Stops that server, where nothing would be lost. */
  stopCommand?: string;
}

export function idleMsOf({ status, lastActiveAt }: OpenSession, now: number): number | undefined {
  if (status === 'busy') return 0;
  return lastActiveAt === undefined ? undefined : Math.max(0, now - lastActiveAt);
}

export const nameOf = ({ process, project }: OpenSession): string =>
  `${process.pid}${project ? ` (${quoteName(project)})` : ''}`;
