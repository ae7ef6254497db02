import type { ProcessKind } from '../core/snapshot.ts';
import type { KindAndTool } from './catalogue.ts';
import type { Program } from './program.ts';

type Verbs = [RegExp, ProcessKind][];

const TEST: Verbs[number] = [/^(t|test|tests|e2e|nextest|coverage)(:|$)/, 'test'];
const BUILD: Verbs[number] = [
  /^(b|bench|build|buildx|compile|check|typecheck|lint|clippy|vet|doc|install|i|ci|add|sync|publish)(:|$)/,
  'build',
];
const SERVE: Verbs[number] = [/^(dev|start|serve|server|s|runserver|preview|watch|storybook)(:|$)/, 'server'];

/** Tools whose first word says what they do, and their kind when it says nothing known. */
const TOOLS = new Map<string, ProcessKind>([
  ...'npm pnpm yarn bun deno cargo go dotnet swift zig mix uv poetry rails flutter'
    .split(' ')
    .map((tool) => [tool, 'other'] as const),
  ...'vite next nuxt astro parcel ng expo hugo jekyll react-scripts'
    .split(' ')
    .map((tool) => [tool, 'server'] as const),
]);

const RUNNERS: Record<string, string> = {
  'npm exec': 'npx',
  'npm x': 'npx',
  'bun x': 'bunx',
  'pnpm dlx': 'pnpx',
  'yarn dlx': 'npx',
  'uv tool': 'uvx',
};

const VALUED_OPTION = /^(-[CFw]|--(filter|prefix|cwd|dir|workspace|directory|project|with|from|python|manifest-path))$/;

/** The first words that are not options or their values. */
export function leadingWords(args: string[], count: number, valued = VALUED_OPTION): string[] {
  const words: string[] = [];
  for (let i = 0; i < args.length && words.length < count; i++) {
    const word = args[i] as string;
    if (valued.test(word)) i++;
    else if (!/^[-+]/.test(word)) words.push(word);
  }
  return words;
}

export function roleBySubcommand({ name, args }: Program): KindAndTool | undefined {
  const fallback = TOOLS.get(name);
  if (!fallback) return undefined;
  const tool = [...TOOLS.keys()].find((known) => known === name);
  const [first = '', second = ''] = leadingWords(args, 2);
  const runner = RUNNERS[`${name} ${first}`];
  if (runner) return { kind: 'other', tool: runner };
  const runsScript = /^(run|run-script|task)$/.test(first) && /^(npm|pnpm|yarn|bun|deno)$/.test(name);
  const verb = runsScript ? second : first;
  if (/:watch$/.test(verb)) return { kind: 'server', tool };
  return { kind: [TEST, BUILD, SERVE].find(([pattern]) => pattern.test(verb))?.[1] ?? fallback, tool };
}

const WATCHES_WITH_W = /^(tsc|webpack|rollup|vitest|mocha|babel|swc)$/;
const SERVES_BY_VERB = /^(vitest|webpack|rspack|turbo|nx|playwright|cypress)$/;
const SERVING_VERB = /^(watch|dev|serve|open|codegen|show-report|show-trace|run-server)$/;

/** A build or test tool that was told to stay, to watch or to show something, never finishes, so waiting for it is no fix. */
export function isWatcher({ kind, tool = '' }: KindAndTool, { args }: Program): boolean {
  if (kind !== 'build' && kind !== 'test') return false;
  if (SERVES_BY_VERB.test(tool) && SERVING_VERB.test(args[0] ?? '')) return true;
  return args.some((word) => /^--(ui|watch(All)?)(=true)?$/.test(word) || (word === '-w' && WATCHES_WITH_W.test(tool)));
}

const ACTING_SWITCHES: Record<string, RegExp> = {
  find: /^-(delete|exec|execdir)$/,
  fd: /^(-[a-zA-Z]*[xX]|--exec(-batch)?)$/,
  'ast-grep': /^(-U|--update-all)$/,
};
const ONLY_READS = /^([ef]?grep|rg|ls|stat|wc|cat|head|file|du)$/;

/** A search that deletes, rewrites or runs a command on what it finds is a job, and must not be left half done. */
export function actsOnFinds({ tool = '' }: KindAndTool, { args }: Program): boolean {
  const acting = ACTING_SWITCHES[tool === 'bfs' ? 'find' : tool];
  return !!acting && args.some((word, n) => acting.test(word) && !ONLY_READS.test(args[n + 1] ?? ''));
}

const TASK_SWITCH = /(?:^| )(?:-[es] ?|--sessions?[ =])(\S+)/g;
const TEST_TASK = /^(py(py)?(\d|$|-)|\d|unit)|test/;

/** tox and nox run any task, such as a release, as make does. */
export function runsOtherTask({ tool }: KindAndTool, { args }: Program): boolean {
  if (tool !== 'tox' && tool !== 'nox') return false;
  const tasks = [...args.join(' ').matchAll(TASK_SWITCH)].flatMap(([, names = '']) => names.split(','));
  return tasks.some((task) => !TEST_TASK.test(task));
}
