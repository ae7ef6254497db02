import { CLIENTS, type ClientId } from '../../clients/index.ts';
import type { ProcessKind } from '../../core/snapshot.ts';
import { isStarter, type KindAndTool } from '../../programs/catalogue.ts';
import { markedPid, sameMark } from './markers.ts';
import { adoptsOrphans, type Member } from './member.ts';

/** A client's helpers, such as `git`, are gone long before this. */
export const MCP_AGE_MS = 5000;

/** These pass their kind down through any shells in between. */
const WORK = new Set<ProcessKind>(['test', 'build', 'server']);
/** These pass it only to their own helpers: a shell below an editor runs the person's commands. */
const WITH_HELPERS = new Set<ProcessKind>(['editor', 'browser', 'vm', 'model', 'app']);

const startsServers = (tool: string | undefined): boolean => isStarter(tool) || tool === 'docker' || tool === 'podman';

/** A shell replaces itself with a simple command, so a client's direct child can be a command too. Marks tell. */
function isCommand({ process, markers }: Member, parent: Member, client: ClientId): boolean {
  if (CLIENTS[client].processes.commandsAreToldBy === 'group') {
    return markedPid(client, markers) === parent.process.pid || process.pgid === process.pid;
  }
  // A command whose marks cannot be read must not pass for a server that nobody would miss.
  return !!markers && (markers.isHidden || (!!parent.markers && !sameMark(client, markers, parent.markers)));
}

function isInMcpPosition(member: Member, parent: Member, client: ClientId): boolean {
  const { kind, tool } = member.nature;
  const couldServe = (kind === 'other' || kind === 'server') && (tool === undefined || startsServers(tool));
  return couldServe && !isCommand(member, parent, client);
}

function roleUnder(member: Member, parent: Member, ageMs: number): KindAndTool {
  const { nature } = member;
  const { legacy } = parent;
  if (parent.nature.client) {
    return ageMs >= MCP_AGE_MS && isInMcpPosition(member, parent, parent.nature.client)
      ? { kind: 'mcp', tool: nature.tool }
      : nature;
  }
  // A driven browser's helpers lack its switches.
  if (isDrivenBrowser(parent.role) && (nature.isHelper || nature.tool === 'playwright')) return parent.role;
  if (!legacy || nature.kind === 'browser') return nature;
  if (legacy.kind === 'mcp' && (nature.kind === 'other' || nature.kind === 'server'))
    return { kind: 'mcp', tool: nature.tool };
  // Bundlers run these as services for as long as they live themselves.
  if (nature.tool === 'esbuild' && legacy.kind === 'server') return legacy;
  return nature.kind === 'other' && nature.tool === undefined ? legacy : nature;
}

const isDrivenBrowser = ({ tool }: KindAndTool): boolean => tool === 'chrome' || tool === 'firefox';

function legacyOf({ role, nature }: Member, inherited: KindAndTool | undefined): KindAndTool | undefined {
  if (role.tool === 'pm2' || role.tool === 'supervisord') return undefined;
  if (WORK.has(role.kind) || WITH_HELPERS.has(role.kind) || role.tool === 'mac-pressure') return role;
  if (role.kind === 'mcp') return startsServers(nature.tool) ? role : undefined;
  const passesOn = role.kind === 'shell' || (role.kind === 'other' && startsServers(role.tool));
  return passesOn && inherited && !WITH_HELPERS.has(inherited.kind) ? inherited : undefined;
}

/** Works out a process's role from its nature and its parent's role. An orphan keeps what it had. */
export function assignRole(member: Member, parent: Member | undefined, ageMs: number): void {
  const { ppid } = member.process;
  if ((member.rolePpid ?? ppid) !== ppid) return;
  const starter = parent && (parent.nature.client || !adoptsOrphans(parent)) ? parent : undefined;
  member.rolePpid = ppid;
  member.role = starter ? roleUnder(member, starter, ageMs) : member.nature;
  member.legacy = legacyOf(member, starter?.legacy);
}
