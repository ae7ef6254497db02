import type { ProcessReading, SessionReading } from '../core/snapshot.ts';
import type { Variables } from '../process/launch.ts';
import { processTable } from '../process/table.ts';
import type { Effort, ProcessTable } from '../process/types.ts';
import type { Home } from '../store/home.ts';
import type { SessionFacts } from './activity.ts';
import { type McpScope, McpSettings, matchServer } from './mcp-names.ts';
import { WANTED_VARIABLES } from './ownership/markers.ts';
import { Census } from './ownership/scanner.ts';
import type { Terminal } from './terminal.ts';

/** The top process of an MCP server, and the setting that started it where that can be told. */
export interface McpServer {
  pid: number;
  name?: string;
  scope?: McpScope;
}

/** Private: for the user's own eyes, never for a snapshot. */
export interface SessionDetail extends SessionFacts {
  mcpServers: McpServer[];
  variables?: Variables;
}

export interface Scan {
  processes: ProcessReading[];
  sessions: SessionReading[];
  details: SessionDetail[];
  terminals: Map<number, Terminal>;
}

const AT_ONCE: Effort = { now: true, lit: false };

/** One look at the processes and sessions, helped by what the monitor has saved. It writes nothing. */
export async function scanProcesses(home: Home, table: ProcessTable = processTable): Promise<Scan> {
  try {
    const census = new Census({ table, home, now: Date.now, readOnly: true });
    const { processes, sessions, facts } = await census.count(AT_ONCE);
    const byPid = new Map(processes.map((process) => [process.pid, process]));
    const starterKind = (ppid: number): string | undefined => {
      const parent = byPid.get(ppid);
      return parent?.kind === 'shell' && byPid.get(parent.ppid)?.kind === 'mcp' ? 'mcp' : parent?.kind;
    };
    // A server that has only just started is not yet `mcp` by its position, but its setting can still name it.
    const candidates = processes.filter(
      ({ kind, owner, ppid, zombie }) =>
        owner &&
        !zombie &&
        (kind === 'mcp' ? starterKind(ppid) !== 'mcp' : kind === 'other' && starterKind(ppid) === 'agent'),
    );
    const launches = await table.readLaunches(census.kernelProcesses(candidates), WANTED_VARIABLES, true);
    const settings = new McpSettings();
    const details = facts.map(async ({ session, ...detail }): Promise<SessionDetail> => {
      const own = candidates.filter(({ owner }) => owner === session.pid);
      const configured = own.length > 0 ? await settings.serversOf(session, detail.cwd) : [];
      const mcpServers = own.flatMap(({ pid, kind }) => {
        const launch = launches.get(pid);
        const setting = launch && matchServer(configured, launch);
        return setting || kind === 'mcp' ? { pid, name: setting?.name, scope: setting?.scope } : [];
      });
      return { ...detail, mcpServers, variables: session.variables };
    });
    return { processes, sessions, details: await Promise.all(details), terminals: census.terminals() };
  } finally {
    table.close();
  }
}
