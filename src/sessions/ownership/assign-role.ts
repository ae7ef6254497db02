// What a process counts as, given what started it: an unknown program below a test is that test's worker.
import { CLIENTS, type ClientId } from '../../clients/index.ts';
import type { ProcessKind } from '../../core/kinds.ts';
import {
  isPackageRunner,
  isProcessManager,
  type KindAndTool,
  servesBundlers,
  startsServers,
} from '../../programs/catalogue.ts';
import { isDrivenBrowser } from '../../programs/classify.ts';
import { markedPid, sameMark } from './marks.ts';
import { adoptsOrphans, type TrackedProcess } from './tracked-process.ts';

/** A client's child counts as an MCP server only from this age. Its helpers, such as `git`, are gone long before. */
export const MCP_AGE_MS = 5000;

/** These pass their kind down through any shells in between. */
const WORK = new Set<ProcessKind>(['test', 'build', 'server']);
/** These pass it only to their own helpers: a shell below an editor runs the person's commands. */
const WITH_HELPERS = new Set<ProcessKind>(['editor', 'browser', 'vm', 'model', 'app']);

/** A client that names no PID gives its hooks no mark either. But it runs them through a shell, and its servers directly. */
const mayBeHook = ({ marks, program }: TrackedProcess, parent: TrackedProcess): boolean =>
  program.kind !== 'mcp' && !!marks?.firstWord && marks.firstWord !== parent.marks?.firstWord;

/** A shell replaces itself with a simple command, so a client's direct child can be a command as well as a server. */
function isCommand(tracked: TrackedProcess, parent: TrackedProcess, client: ClientId): boolean {
  const { process, marks } = tracked;
  const { processes } = CLIENTS[client];
  if (!processes.marks.pid && mayBeHook(tracked, parent)) return true;
  if (processes.commandsAreToldBy === 'group') {
    return markedPid(client, marks) === parent.process.pid || process.pgid === process.pid;
  }
  // A command whose marks cannot be read must not pass for a server that nobody would miss.
  return !!marks && (marks.isHidden || (!!parent.marks && !sameMark(client, marks, parent.marks)));
}

function isInMcpPosition(tracked: TrackedProcess, parent: TrackedProcess, client: ClientId): boolean {
  const { kind, tool, isLanguageServer } = tracked.program;
  if (isLanguageServer) return false;
  const couldServe = (kind === 'other' || kind === 'server') && (tool === undefined || startsServers(tool));
  return couldServe && !isCommand(tracked, parent, client);
}

function isClientsOwn(tracked: TrackedProcess, parent: TrackedProcess): boolean {
  if (parent.program.client) return !isCommand(tracked, parent, parent.program.client);
  const isLauncher =
    parent.role.kind === 'shell' || parent.workerRole?.kind === 'mcp' || isPackageRunner(parent.role.tool);
  return !!parent.isClientsOwn && (isLauncher || !!tracked.program.isLanguageServer);
}

function roleUnder(tracked: TrackedProcess, parent: TrackedProcess, ageMs: number): KindAndTool {
  const { program } = tracked;
  const { workerRole } = parent;
  if (parent.program.client) {
    return ageMs >= MCP_AGE_MS && isInMcpPosition(tracked, parent, parent.program.client)
      ? { kind: 'mcp', tool: program.tool }
      : program;
  }
  // The helpers of a browser that is under automation lack the switches by which that was told.
  if (isDrivenBrowser(parent.role) && program.isHelper) return parent.role;
  if (!workerRole || program.kind === 'browser') return program;
  if (program.isLanguageServer) return workerRole.kind === 'mcp' ? program : workerRole;
  if (workerRole.kind === 'mcp' && (program.kind === 'other' || program.kind === 'server'))
    return { kind: 'mcp', tool: program.tool };
  if (servesBundlers(program.tool) && workerRole.kind === 'server') return workerRole;
  return program.kind === 'other' && program.tool === undefined ? workerRole : program;
}

function workerRoleOf({ role, program }: TrackedProcess, inherited: KindAndTool | undefined): KindAndTool | undefined {
  if (isProcessManager(role.tool) || (program.isLanguageServer && role.kind === 'server')) return undefined;
  if (WORK.has(role.kind) || WITH_HELPERS.has(role.kind) || role.tool === 'mac-pressure') return role;
  if (role.kind === 'mcp') return startsServers(program.tool) ? role : undefined;
  const passesOn = role.kind === 'shell' || (role.kind === 'other' && startsServers(role.tool));
  return passesOn && inherited && !WITH_HELPERS.has(inherited.kind) ? inherited : undefined;
}

/** Works out a process's role from its program and its parent's role. An orphan keeps what it had. */
export function assignRole(tracked: TrackedProcess, parent: TrackedProcess | undefined, ageMs: number): void {
  const { ppid } = tracked.process;
  if ((tracked.rolePpid ?? ppid) !== ppid) return;
  const starter = parent && (parent.program.client || !adoptsOrphans(parent)) ? parent : undefined;
  tracked.rolePpid = ppid;
  tracked.role = starter ? roleUnder(tracked, starter, ageMs) : tracked.program;
  tracked.isClientsOwn = (starter && isClientsOwn(tracked, starter)) || undefined;
  tracked.workerRole = workerRoleOf(tracked, starter?.workerRole);
}
