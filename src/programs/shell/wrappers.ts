// Programs that only run another command: the weight is that command's.
import { afterOptions, setOf } from './options.ts';
import { INPUT_MARK } from './shell-parser.ts';

/** The words of a command, or a script for a shell. */
export type Inner = string[] | string;
type Unwrap = (args: string[]) => Inner;

/** The command follows the options, and `operands` words of the wrapper's own. */
function after(valued = '', operands = 0): Unwrap {
  return (args) => afterOptions(args, setOf(valued)).slice(operands);
}

/** The wrapper hands its operands to a shell. */
const joined =
  (valued = ''): Unwrap =>
  (args) =>
    afterOptions(args, setOf(valued)).join(' ');

const afterDashes: Unwrap = (args) => (args.includes('--') ? args.slice(args.indexOf('--') + 1) : []);

const shell: Unwrap = (args) => {
  const operands = afterOptions(
    args.map((word) => (/^-[a-z]+o$/.test(word) ? '-o' : word)),
    setOf('-o +o -O --rcfile'),
  );
  const options = args.slice(0, args.length - operands.length);
  if (options.some((word) => /^-[a-z]*n[a-z]*$/.test(word))) return [];
  const [first = ''] = operands;
  if (options.some((word) => /^-[a-z]*c[a-z]*$/.test(word))) return first;
  return first.startsWith(INPUT_MARK) ? first.slice(1) : operands;
};

const python: Unwrap = (args) => {
  if (args.includes('-c') && !args.includes('-m')) return [];
  return args[0] === '-m' && args[1] === 'build' ? ['pip', 'wheel', ...args.slice(2)] : after('-W -X')(args);
};

const node: Unwrap = (args) => {
  const operands = afterOptions(args, setOf('-r --require --import --loader --env-file'));
  const options = args.slice(0, args.length - operands.length);
  if (options.includes('--test')) return ['npm', 'test'];
  if (options.includes('--run')) return ['npm', 'run', ...operands];
  return options.some((word) => /^(-[epc]|--eval|--print|--check)$/.test(word)) ? [] : operands;
};

export const packageRunner: Unwrap = (args) => {
  const operands = afterOptions(args, setOf('-p --package -w --workspace --from --with --python --spec'));
  const options = args.slice(0, args.length - operands.length);
  return options.includes('-c') || options.includes('--call') ? (operands[0] ?? '') : operands;
};

const GROUPS: [string, Unwrap][] = [
  ['! { if then elif else while until do nohup setsid builtin noglob chronic unbuffer corepack cross-env', after()],
  ['time', after('-o -f')],
  ['exec', after('-a')],
  ['nice ionice', after('-n -c')],
  ['caffeinate', after('-t -w')],
  ['taskpolicy', after('-c -d')],
  ['arch', after('-arch')],
  ['xcrun', (args) => (args.some((word) => /^--?f(ind)?$/.test(word)) ? [] : after('--sdk -sdk')(args))],
  ['sudo doas', after('-u -g -h -p -C -D -U --user --group')],
  ['env', after('-u -C --unset --chdir')],
  ['dotenv', after('-e -v')],
  ['stdbuf', after('-i -o -e')],
  ['xvfb-run', after('-n -s -e -f')],
  ['timeout gtimeout', after('-s -k --signal --kill-after', 1)],
  ['taskset chrt', after('', 1)],
  ['flock', after('-w -E --timeout', 1)],
  ['xargs', after('-n -P -I -L -s -d -a -E -J')],
  ['command', (args) => (/^-[vV]/.test(args[0] ?? '') ? [] : after()(args))],
  ['eval', joined()],
  ['watch', joined('-n --interval')],
  ['parallel', joined('-j --jobs -n -N -a --memfree --halt')],
  ['concurrently', (args) => afterOptions(args, setOf('-n --names -c')).join('\n').replace(/^npm:/gm, 'npm run ')],
  ['find', (args) => args.slice(args.findIndex((word) => /^-exec(dir)?$/.test(word)) + 1 || args.length)],
  ['op doppler aws-vault', afterDashes],
  ['sh bash zsh dash ksh fish', shell],
  ['python pypy py', python],
  ['node tsx ts-node', node],
  ['ruby php', (args) => (args.some((word) => /^-[erlc]$/.test(word)) ? [] : after('-I -d')(args))],
  ['npx pnpx bunx uvx', packageRunner],
];

export const WRAPPERS = new Map(GROUPS.flatMap(([names, unwrap]) => names.split(' ').map((name) => [name, unwrap])));
