import type { Client } from '../../model/snapshot.ts';
import { type Role, roleByBundle, roleByName, roleByPlace } from './catalogue.ts';
import { clientOf } from './clients.ts';
import type { Launch } from './launch.ts';
import { bareName, type Program, programOf, runtimeOf } from './program.ts';
import { isWatcher, leadingWords, PACKAGE_RUNNERS, roleBySubcommand } from './subcommands.ts';

/** What a process is by its own program, before its place in the tree is known. */
export interface Nature extends Role {
  client?: Client;
  /** A client's script, which may start the real client as its child. */
  isLauncher?: boolean;
  /** Codex's background server. It runs the commands of all its terminal sessions, whichever of them started it. */
  isShared?: boolean;
}

const OTHER: Nature = { kind: 'other' };
const MCP_NAME = /(^|[-_/.@])mcp([-_.@/]|$)|^@modelcontextprotocol\//i;
const AUTOMATION_FLAG = /^--?(headless(=\w+)?|enable-automation|remote-debugging-pipe|marionette|juggler-pipe)$/;
const SYSTEM_FOLDER = /^\/(System\/Library|usr\/libexec|usr\/sbin|sbin|(usr\/)?lib\/systemd)\//;
const OUR_ENTRY = /(^|\/)(mac-pressure|(\.\.|mac-pressure)\/dist\/main\.js)$/;

/** The monitor, the collector and the supervisor. Our other commands are a session's ordinary work. */
function isOurs({ path, args }: Program): boolean {
  return OUR_ENTRY.test(path) && /^(start|collect|supervise)$/.test(args[0] ?? '');
}

function natureOfClient(client: Client, { args, runtime }: Program): Nature {
  const [first] = args;
  if (first === '--ripgrep') return { kind: 'search', tool: 'rg' };
  if (first === '--chrome-native-host' || first?.startsWith('--codex-run-as-')) return OTHER;
  if (first === 'mcp' && leadingWords(args, 3).join(' ') === 'mcp serve') return { kind: 'mcp' };
  if (first === 'app-server' && args.includes('pid-update-loop')) return { kind: 'system' };
  if (first === 'app-server' && args.includes('--managed-daemon')) return { kind: 'agent', client, isShared: true };
  return { kind: 'agent', client, isLauncher: runtime === 'shell' || (runtime !== undefined && client !== 'claude') };
}

/** A script may be called `mcp-server.js`, or lie in `some-mcp/dist/`. Folders further up are the user's affair. */
function isNamedMcp({ name, path, runtime }: Program): boolean {
  const file = runtime && runtime !== 'shell' ? /(?:[^/]*\/(?:dist|build)\/)?[^/]*$/.exec(path.slice(-200))?.[0] : '';
  return MCP_NAME.test(name) || MCP_NAME.test(file ?? '');
}

function roleOf(program: Program, executable: string): Role | undefined {
  const { name, path, runtime } = program;
  const known = roleByPlace(path) ?? roleBySubcommand(program) ?? roleByName(name);
  if (known) return known;
  if (isNamedMcp(program)) return { kind: 'mcp' };
  if (runtime === 'shell') return { kind: 'shell' };
  // Python's framework build on macOS is an app in name only.
  if (runtime) return undefined;
  const file = bareName(executable);
  return (
    roleByBundle(path) ??
    roleByPlace(executable) ??
    roleByName(file) ??
    (runtimeOf(file) === 'shell' ? { kind: 'shell' } : undefined) ??
    (SYSTEM_FOLDER.test(path) ? { kind: 'system' } : undefined)
  );
}

function runsMcpPackage({ tool }: Role, { args }: Program): boolean {
  if (!tool || !PACKAGE_RUNNERS.has(tool)) return false;
  return MCP_NAME.test(leadingWords(args, 3).find((word) => !/^(exec|x|dlx|tool|uvx|run)$/.test(word)) ?? '');
}

/** Looks at the executable, argv[0], the script that a runtime runs, and a known tool's subcommand and switches. */
export function classify(launch: Pick<Launch, 'executable' | 'argv'>): Nature {
  const program = programOf(launch);
  const client = clientOf(program, launch.executable);
  if (client) return natureOfClient(client, program);
  if (isOurs(program)) return { kind: 'system', tool: 'mac-pressure' };
  const role = roleOf(program, launch.executable) ?? OTHER;
  if (role.kind === 'browser' && program.args.some((word) => AUTOMATION_FLAG.test(word))) {
    return { kind: 'test', tool: /firefox/i.test(program.path) ? 'firefox' : 'chrome' };
  }
  if (runsMcpPackage(role, program)) return { ...role, kind: 'mcp' };
  return isWatcher(role, program) ? { ...role, kind: 'server' } : role;
}

const MAX_KNOWN_NAMES = 1000;
const byName = new Map<string, Nature>();

/** A first guess, from the kernel's name alone. Few names make up most of a table, so the answers are kept. */
export function classifyName(name: string): Nature {
  if (byName.size >= MAX_KNOWN_NAMES) byName.clear();
  if (!byName.has(name)) byName.set(name, classify({ executable: name, argv: [] }));
  return byName.get(name) as Nature;
}
