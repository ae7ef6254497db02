import type { ProcessReading } from '../core/snapshot.ts';
import { memoryOf } from '../process/tree.ts';
import type { McpServer } from './mcp-servers.ts';
import type { SessionTree } from './members.ts';
import type { ScannedSession } from './scanned-session.ts';

/** A living session or host as `sessions` lists it: what the scan saw, with its processes and their cost. */
export interface OpenSession extends ScannedSession {
  process: ProcessReading;
  tree: SessionTree;
  memoryBytes: number;
  /** Unknown until the monitor has watched it for a while. */
  growthBytesPerHour?: number;
  mcpServers: McpServer[];
  /** The transcripts and commands of a host that are, or may be, this session's. */
  served?: { transcripts: string[]; commands: ProcessReading[] };
  /** For a host: a shell line that stops it, where nothing would be lost. */
  stopCommand?: string;
}

/** A session that another one started is in both trees, and counts once. */
export const heldBy = (sessions: OpenSession[]): number =>
  memoryOf([...new Set(sessions.flatMap(({ tree }) => tree.whole))]);

/** An agent that another session started is part of that one's work, so it is not closed for being idle. */
export const isAnothers = ({ process }: OpenSession, sessions: OpenSession[]): boolean =>
  sessions.some(({ tree }) => tree.whole.slice(1).some(({ pid }) => pid === process.pid));
