// One look at the processes and sessions, for a command. The monitor keeps a `SessionScanner` of its own.
import { isSandboxInit } from '../clients/recognise.ts';
import { messageOf, refusal, type UserError } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import { ownUid } from '../process/facts.ts';
import { lifeOf, ownInstanceId } from '../process/identity.ts';
import { processTable } from '../process/table.ts';
import type { ProcessTable } from '../process/types.ts';
import { tryList } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { readVerdict } from '../store/light/read-verdict.ts';
import { readSilences } from '../store/light/silences.ts';
import { findMcpServers, type McpServer, mcpCandidates } from './mcp-servers.ts';
import { type TreeSource, treeWalker } from './members.ts';
import { markedClients, marksOf, WANTED_VARIABLES } from './ownership/marks.ts';
import type { InputSource } from './ownership/tracked-process.ts';
import { type ScanResult, SessionScanner } from './scanner.ts';

export interface Scan extends ScanResult, TreeSource {
  treeOf: ReturnType<typeof treeWalker>;
  /** By the PID of the session or host that started them. */
  mcpServers: Map<number, McpServer[]>;
  /** By PID, for each process of a living session. Empty unless the scan is for ending one. */
  inputSources: Map<number, InputSource>;
}

export interface ScanOptions {
  /** It also reads what each process of a living session reads and writes, which a mere listing has no time for. */
  isForEnding?: boolean;
}

/** Uses what the monitor has saved, and writes nothing. */
export async function scanProcesses(
  home: Home,
  table: ProcessTable = processTable,
  options: ScanOptions = {},
): Promise<Scan> {
  try {
    const scanner = new SessionScanner({ table, home, now: Date.now, readOnly: true, ...options });
    const result = await scanner.scan({ now: true, lit: false });
    const inputSources = scanner.inputSources();
    const scan = { ...result, inputSources, terminals: scanner.terminals(), kept: readSilences(home).kept };
    const candidates = mcpCandidates(scan.processes).filter(
      ({ pid }) => (inputSources.get(pid) ?? 'client') === 'client',
    );
    const treeOf = treeWalker(scan);
    const mcpServers = await findMcpServers(scan.details, candidates, treeOf, (wanted) =>
      table.readLaunches(scanner.factsOf(wanted), WANTED_VARIABLES, true),
    );
    // A server that has just started is not yet of kind `mcp`, but its setting has already named it.
    const named = new Set([...mcpServers.values()].flat().map(({ pid }) => pid));
    for (const one of candidates) if (named.has(one.pid)) one.kind = 'mcp';
    return { ...scan, treeOf, mcpServers };
  } finally {
    table.close();
  }
}

const unseen = (cause: string): UserError =>
  refusal(`this machine's processes cannot be seen from here (${cause}). Run this outside the sandbox`);

/** Whether this PID namespace was made for one command. A container's was not, and has no monitor of ours outside it. */
function isInSandbox(home: Home, { processes }: Scan): boolean {
  if (process.platform !== 'linux') return false;
  const init = processes.find(({ pid }) => pid === 1);
  if (process.pid === 1 || isSandboxInit(init?.name ?? '')) return true;
  // An agent's command whose client is nowhere to be seen, below an init that the same user started.
  if (init?.uid === ownUid() && markedClients(marksOf({ variables: process.env })).length > 0) return true;
  const isMonitorOutside = tryList(home.monitorLock).some((instanceId) => lifeOf(instanceId) === 'unseen');
  return isMonitorOutside && readVerdict(home.verdict).light !== 'UNKNOWN';
}

/** Refuses where a sandbox hides the processes, since an empty list would say that no session is open. */
export async function scanOrRefuse(home: Home, table?: ProcessTable, options?: ScanOptions): Promise<Scan> {
  let scan: Scan;
  try {
    // Throws where the table is not that of our own namespace.
    ownInstanceId();
    scan = await scanProcesses(home, table, options);
  } catch (error) {
    throw unseen(printable(messageOf(error), 200));
  }
  if (scan.processes.length === 0) throw unseen('the process table is empty');
  if (scan.details.length === 0 && isInSandbox(home, scan)) throw unseen('this is another PID namespace');
  return scan;
}
