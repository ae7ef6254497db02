// What a process is, by its command line.

import { onlyAnswers, type ProcessKind } from '../core/kinds.ts';
import { fileName, type Launch } from '../process/launch.ts';
import {
  findProgram,
  isLongWork,
  isPackageRunner,
  isStarter,
  isTestTask,
  type KindAndTool,
  type KnownProgram,
  runsTasks,
} from './catalogue.ts';
import { byConvention, watchOption } from './kind-rules.ts';
import { kindByBundle, kindByPath } from './locations.ts';
import { saysNohup } from './plain-start.ts';
import { bareName, type Program, programOf } from './program.ts';
import { shellLineOf } from './runtimes.ts';
import { hasNextSteps, type Step } from './shell/next-steps.ts';
import { USUAL } from './valued-options.ts';
import { afterWord } from './wrappers.ts';

/** What a process is by its own program, before its place in the tree is known. */
export interface Classification extends KindAndTool {
  /** A browser's renderer or the like. */
  isHelper?: boolean;
  /** An editor's, an agent's or anyone's: only what started it can tell. */
  isLanguageServer?: boolean;
  /** Its kind rests on an argument of an unknown program, which may as well be a folder's name. */
  isByItsWord?: boolean;
  /** A shell that runs a file or its input, or a line that may have more to do after a test or search, or that says `nohup`. Or a package manager that may. */
  isScript?: boolean;
  /** A shell that the supervisor keeps above a command, and that ends with it. */
  isHolder?: boolean;
  /** Only a test runner starts it. */
  isWorker?: boolean;
}

/** A word in the script of each such shell. */
export const HOLDER_MARK = 'mac-pressure-holder';

const OTHER: Classification = { kind: 'other' };
/** The person's programs and the system's go by their process's own name, and get no `tool`. */
const UNNAMED_KINDS = new Set<ProcessKind>(['terminal', 'editor', 'browser', 'vm', 'app', 'system']);
const MCP_NAME = /(^|[-_/.@])mcp([-_.@/]|$)|^@modelcontextprotocol\//i;
/** An agent as an editor runs it, over the Agent Client Protocol. */
const ACP_ADAPTER = /.-acp$/;
const LANGUAGE_SERVER =
  /^(tsserver|typingsInstaller|vtsls|rust-analyzer.*|gopls|clangd|ccls|pylsp|zls|jdtls|intelephense|terraform-ls|.*language-?server|.+-(langserver|lsp))(\.[cm]?js)?$/;
const HEADLESS_FLAG = /^--?headless(=\w+)?$/;
const DRIVEN_FLAG = /^--?(enable-automation|remote-debugging-pipe|marionette|juggler-pipe)$/;
const HELPER_FLAG = /^(--type=.*|-contentproc)$/;
const SYSTEM_FOLDER = /^\/(System\/Library|usr\/libexec|usr\/sbin|sbin|(usr\/)?lib\/systemd)\//;
const INSTALL_FOLDER = /(^|\/)(s?bin|libexec|vendor|node_modules|[^/]+\.app)\//;
/** Where test tools put the browsers and drivers that they download. */
const DOWNLOAD_FOLDER = /\/(\.cache|Caches)\/(selenium|Cypress)\//;
const OUR_ENTRY = /(^|\/)(mac-pressure|(\.\.|mac-pressure)\/dist\/(main\.js|monitor\.cjs))$/;

const OUR_HELPER = /(^|\/)((\.\.|mac-pressure)\/dist\/(hook|warning|check)|dist\/(run-watcher|close-idle))\.cjs$/;
/** The title that Vitest gives its workers, and the scripts that those of Vitest, Jest, Mocha and Playwright run. */
const WORKER_TITLE = /^node \(vitest \d+\)/;
const WORKER_SCRIPT =
  /\/(dist\/entry\/process|workers\/(forks|vmForks)|processChild|nodejs\/worker|common\/process)\.js$/;

/** Our hooks, and what only watches. */
function isOurHelper({ path, args }: Program): boolean {
  return OUR_HELPER.test(path) || (OUR_ENTRY.test(path) && /^(hook|record|watch|wait|dashboard)$/.test(args[0] ?? ''));
}

/** The monitor, the collector and the supervisor. Our other commands are a session's ordinary work. */
function isOurs({ path, args }: Program): boolean {
  return OUR_ENTRY.test(path) && /^(start|collect|supervise)$/.test(args[0] ?? '');
}

export const isOurEntry = ({ path }: Program): boolean => OUR_ENTRY.test(path) || OUR_HELPER.test(path);

export function isOurBatch(argv: string[]): boolean {
  const { path, args } = programOf({ executable: '', argv });
  return OUR_ENTRY.test(path) && args[0] === 'batch';
}

/** A script may be called `mcp-server.js`, or lie in `some-mcp/dist/`. Folders further up are the user's affair. */
function isNamedMcp({ name, path, runtime }: Program): boolean {
  const file = runtime && runtime !== 'shell' ? /(?:[^/]*\/(?:dist|build)\/)?[^/]*$/.exec(path.slice(-200))?.[0] : '';
  return MCP_NAME.test(name) || MCP_NAME.test(file ?? '');
}

function kindInCatalogue(
  { kind, tool, bySubcommand, valued = USUAL }: KnownProgram,
  args: string[],
): KindAndTool | undefined {
  const found = bySubcommand?.(args, valued) ?? (kind && { kind });
  return found && (UNNAMED_KINDS.has(found.kind) ? found : { tool, ...found });
}

/** Tests and searches may be ended unasked, and `./bfs` or `scripts/tap` is far more likely the project's own program. */
function isOnlyNamedSo(
  { kind, tool = '' }: KindAndTool,
  { path, runtime, isModule }: Omit<Program, 'name' | 'args'>,
): boolean {
  if (!onlyAnswers(kind)) return false;
  if (isModule) return !findProgram(tool)?.isPythonModule;
  // A task runner is never ended for its name alone, and a headless browser's name is no project's.
  if (runsTasks(tool) || tool === 'chrome') return false;
  // A bare command was found on PATH, but an interpreter takes a bare script from its working folder.
  if (!path.includes('/')) return !!runtime && path !== '';
  // A project installs its test tools in its own folders, but no search.
  if (kind === 'search' && !path.startsWith('/')) return true;
  return !INSTALL_FOLDER.test(path) && !DOWNLOAD_FOLDER.test(path);
}

/** For a process that has retitled itself. Its arguments may then be anything, so no subcommand is read from them. */
function kindByExecutable(executable: string): KindAndTool | undefined {
  const known = findProgram(bareName(executable));
  if (known?.runtime === 'shell') return { kind: 'shell' };
  const found = known && !known.bySubcommand ? kindInCatalogue(known, []) : undefined;
  return found && !isOnlyNamedSo(found, { path: executable }) ? found : undefined;
}

/** Before its options are looked at. */
function kindOf(program: Program, executable: string): Classification | undefined {
  const { name, path, args, runtime } = program;
  const known = findProgram(name);
  const byPath = kindByPath(path);
  if (byPath) return byPath;
  const byName = known && kindInCatalogue(known, args);
  if (byName && !isOnlyNamedSo(byName, program)) return byName;
  if (byName) return runtime === 'shell' ? { kind: 'shell' } : undefined;
  if (ACP_ADAPTER.test(name)) return { kind: 'agent' };
  if (isNamedMcp(program)) return { kind: 'mcp' };
  if (runtime === 'shell') return { kind: 'shell' };
  // Python's framework build on macOS is an app in name only.
  // A project's own script may take any word.
  const said = known || !name ? undefined : byConvention(args);
  const byItsWord = said && { kind: said, isByItsWord: true };
  if (runtime) return byItsWord;
  return (
    kindByBundle(path) ??
    kindByPath(executable) ??
    kindByExecutable(executable) ??
    (SYSTEM_FOLDER.test(path) ? { kind: 'system' } : byItsWord)
  );
}

function kindByOptions({ kind, tool = '' }: KindAndTool, { args }: Program): ProcessKind {
  const mayWatch = kind === 'build' || kind === 'test';
  return findProgram(tool)?.byOptions?.(args) ?? (mayWatch ? watchOption(args) : undefined) ?? kind;
}

/** The command that a package runner was asked for, and the package that has it. */
function packagesRun({ tool }: KindAndTool, { name, args }: Program): string[] {
  if (!isPackageRunner(tool)) return [];
  // The rule that finds it in a line that is yet to run. That of `npm` reads `npm exec`.
  const { wraps, heavy } = findProgram(name) ?? {};
  const inner = (wraps ?? heavy)?.(args);
  const [command] = typeof inner === 'string' ? [inner] : Array.isArray(inner) ? inner : [];
  const own = command === undefined ? args : args.slice(0, args.indexOf(command));
  return [command, afterWord(/^(-p|--package)$/)(own)[0]].filter((name) => name !== undefined);
}

/** Many compilers and linters are also their own language server. To a build tool, a bare `lsp` may be a target. */
function asksForLanguageServer({ kind }: KindAndTool, { args: [mode = '', next = '-'] }: Program): boolean {
  const isMode = /^(--lsp|(--)?language-server|lsp-proxy)$/.test(mode) || (mode === 'lsp' && kind === 'other');
  return isMode && next.startsWith('-');
}

/** By the tool that `classifyBrowser` gave it. */
export const isDrivenBrowser = ({ tool = '' }: KindAndTool): boolean => /^(chrome|firefox|webkit)$/.test(tool);

/** Tests, browsers and training runs open ports as they work, and stay what they are. */
export function isServerIfListening(role: KindAndTool, name: string): boolean {
  if (role.kind === 'build') return !isLongWork(role.tool);
  return role.kind === 'other' && !isDrivenBrowser(role) && !findProgram(name)?.isPassive;
}

/** A driven browser with a window belongs to its agent, but the person may be typing in it. */
function classifyBrowser({ path, args }: Program): Classification {
  const tool = /firefox|webkit/i.exec(path)?.[0].toLowerCase() ?? 'chrome';
  if (args.some((word) => HEADLESS_FLAG.test(word))) return { kind: 'test', tool };
  return args.some((word) => DRIVEN_FLAG.test(word))
    ? { kind: 'other', tool }
    : { kind: 'browser', isHelper: args.some((word) => HELPER_FLAG.test(word)) || undefined };
}

function stepOf(words: string[]): Step | undefined {
  const program = programOf({ executable: '', argv: words });
  const found = kindOf(program, '') ?? OTHER;
  if (isTestTask(found)) return 'starter';
  if (onlyAnswers(found.kind)) return kindByOptions(found, program) === found.kind ? found.kind : undefined;
  const starts = isStarter(found.tool) || program.path.startsWith('$') || /^(exec|run)$/.test(words[1] ?? '');
  return found.kind === 'browser' || (found.kind === 'other' && starts) ? 'starter' : undefined;
}

const isScript = ({ path }: Program, argv: string[]): boolean => path !== '' || hasNextSteps(shellLineOf(argv), stepOf);

/** `npm run deploy` and `npm version` may run tests as their first step. Not so `yarn jest`, which names the test tool. */
const runsProjectsSteps = ({ kind, tool }: KindAndTool, { args }: Program): boolean =>
  kind === 'other' && runsTasks(tool) && !args.some((word) => findProgram(word)?.kind === 'test');

/** The file or line that a shell runs. With neither it reads its input. `undefined` for one of ours, or no shell. */
export function shellSourceOf(argv: string[]): { path: string; line: string } | undefined {
  const { path, runtime } = programOf({ executable: '', argv });
  return runtime === 'shell' && !classify({ executable: '', argv }).isHolder
    ? { path, line: shellLineOf(argv) }
    : undefined;
}

/** Looks at the executable, argv[0], the script that a runtime runs, and a known tool's subcommand and switches. */
export function classify(launch: Pick<Launch, 'executable' | 'argv'>, program = programOf(launch)): Classification {
  if (isOurs(program)) return { kind: 'system', tool: 'mac-pressure' };
  if (isOurHelper(program)) return { kind: 'other', tool: 'mac-pressure' };
  const found = kindOf(program, launch.executable) ?? OTHER;
  const packages = packagesRun(found, program);
  const names = [fileName(program.path), program.name, ...packages];
  if (names.some((name) => LANGUAGE_SERVER.test(name) && !MCP_NAME.test(name)))
    return { kind: 'server', tool: packages.length > 0 ? found.tool : undefined, isLanguageServer: true };
  if (program.name && (found.kind === 'build' || found.kind === 'other') && asksForLanguageServer(found, program))
    return { kind: 'server', tool: found.tool, isLanguageServer: true, isByItsWord: true };
  if (found.kind === 'browser') return classifyBrowser(program);
  if (packages.some((name) => MCP_NAME.test(name))) return { ...found, kind: 'mcp' };
  if (
    found.kind === 'test' &&
    (WORKER_SCRIPT.test(program.path) || WORKER_TITLE.test(launch.argv.slice(0, 3).join(' ')))
  )
    return { ...found, isWorker: true };
  if (found.kind === 'shell' && launch.argv.some((word) => word.includes(HOLDER_MARK)))
    return { ...found, isHolder: true };
  // Node wipes out the trace of `nohup`, so behind a wrapper it shows only in the line above.
  const isWrapper = found.kind === 'shell' || findProgram(program.name)?.isPassive;
  if (isWrapper && launch.argv.some(saysNohup)) return { ...found, isScript: true };
  if (found.kind === 'shell' && program.runtime && isScript(program, launch.argv)) return { ...found, isScript: true };
  if (runsProjectsSteps(found, program)) return { ...found, isScript: true };
  return { ...found, kind: kindByOptions(found, program) };
}
