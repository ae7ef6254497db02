import { fileName, type Launch } from '../process/launch.ts';
import { isPackageRunner, isStarter, type KindAndTool, roleByBundle, roleByName, roleByPlace } from './catalogue.ts';
import { bareName, type Program, programOf, runtimeOf } from './program.ts';
import { hasNextSteps, type Step } from './shell/next-steps.ts';
import { actsOnFinds, isWatcher, leadingWords, roleBySubcommand, runsOtherTask } from './subcommands.ts';

/** What a process is by its own program, before its place in the tree is known. */
export interface Classification extends KindAndTool {
  /** A browser's renderer or the like. */
  isHelper?: boolean;
  /** An editor's, an agent's or anyone's: only what started it can tell. */
  isLanguageServer?: boolean;
  /** A shell that runs a file or its input, or a line that may have more to do after a test or search. */
  isScript?: boolean;
}

const OTHER: Classification = { kind: 'other' };
const MCP_NAME = /(^|[-_/.@])mcp([-_.@/]|$)|^@modelcontextprotocol\//i;
const LANGUAGE_SERVER =
  /^(tsserver|typingsInstaller|vtsls|rust-analyzer.*|gopls|clangd|ccls|pylsp|zls|.+-(language-server|langserver|lsp))(\.[cm]?js)?$/;
const HEADLESS_FLAG = /^--?headless(=\w+)?$/;
const DRIVEN_FLAG = /^--?(enable-automation|remote-debugging-pipe|marionette|juggler-pipe)$/;
const HELPER_FLAG = /^(--type=.*|-contentproc)$/;
const SYSTEM_FOLDER = /^\/(System\/Library|usr\/libexec|usr\/sbin|sbin|(usr\/)?lib\/systemd)\//;
const OUR_ENTRY = /(^|\/)(mac-pressure|(\.\.|mac-pressure)\/dist\/(main\.js|monitor\.cjs))$/;

/** The monitor, the collector and the supervisor. Our other commands are a session's ordinary work. */
function isOurs({ path, args }: Program): boolean {
  return OUR_ENTRY.test(path) && /^(start|collect|supervise)$/.test(args[0] ?? '');
}

/** A script may be called `mcp-server.js`, or lie in `some-mcp/dist/`. Folders further up are the user's affair. */
function isNamedMcp({ name, path, runtime }: Program): boolean {
  const file = runtime && runtime !== 'shell' ? /(?:[^/]*\/(?:dist|build)\/)?[^/]*$/.exec(path.slice(-200))?.[0] : '';
  return MCP_NAME.test(name) || MCP_NAME.test(file ?? '');
}

function roleOf(program: Program, executable: string): KindAndTool | undefined {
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

function runsMcpPackage({ tool }: KindAndTool, { args }: Program): boolean {
  if (!isPackageRunner(tool)) return false;
  return MCP_NAME.test(leadingWords(args, 3).find((word) => !/^(exec|x|dlx|tool|uvx|run)$/.test(word)) ?? '');
}

/** A driven browser with a window belongs to its agent, but the person may be typing in it. */
function natureOfBrowser({ path, args }: Program): Classification {
  const tool = /firefox/i.test(path) ? 'firefox' : 'chrome';
  if (args.some((word) => HEADLESS_FLAG.test(word))) return { kind: 'test', tool };
  return args.some((word) => DRIVEN_FLAG.test(word))
    ? { kind: 'other', tool }
    : { kind: 'browser', isHelper: args.some((word) => HELPER_FLAG.test(word)) || undefined };
}

function stepOf(words: string[]): Step | undefined {
  const program = programOf({ executable: '', argv: words });
  const role = roleOf(program, '') ?? OTHER;
  if (role.kind === 'test' || role.kind === 'search') return actsOnFinds(role, program) ? undefined : role.kind;
  const starts = isStarter(role.tool) || program.path.startsWith('$') || /^(exec|run)$/.test(words[1] ?? '');
  return role.kind === 'browser' || (role.kind === 'other' && starts) ? 'starter' : undefined;
}

/** A Mac gives the line in pieces, and a newline as `\012`. */
function isScript({ path }: Program, argv: string[]): boolean {
  const line = argv.slice(argv.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word)) + 1 || argv.length).join(' ');
  return path !== '' || hasNextSteps(line.replaceAll('\\012', '\n'), stepOf);
}

/** Looks at the executable, argv[0], the script that a runtime runs, and a known tool's subcommand and switches. */
export function classify(launch: Pick<Launch, 'executable' | 'argv'>): Classification {
  const program = programOf(launch);
  if (isOurs(program)) return { kind: 'system', tool: 'mac-pressure' };
  if (LANGUAGE_SERVER.test(fileName(program.path))) return { kind: 'other', isLanguageServer: true };
  const role = roleOf(program, launch.executable) ?? OTHER;
  const isDownloadedBrowser = role.tool === 'playwright' && program.args.some((word) => DRIVEN_FLAG.test(word));
  if (role.kind === 'browser' || (isDownloadedBrowser && !/headless/i.test(program.name)))
    return natureOfBrowser(program);
  if (runsMcpPackage(role, program)) return { ...role, kind: 'mcp' };
  if (actsOnFinds(role, program)) return { ...role, kind: 'other' };
  if (runsOtherTask(role, program)) return { ...role, kind: 'build' };
  if (role.kind === 'shell' && program.runtime && isScript(program, launch.argv)) return { ...role, isScript: true };
  return isWatcher(role, program) ? { ...role, kind: 'server' } : role;
}
