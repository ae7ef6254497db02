// For the catalogue's `heavy`: with which arguments a program is heavy. Heavy are builds, test suites, installs,
// containers, VMs, models and agents. Lists of words are separated by spaces, and `valued` lists the options that take
// a value.
import { afterOptions, setOf } from './options.ts';
import { CARGO, GO, NODE_MANAGER, NPM, PYTHON_MANAGER, USUAL } from './valued-options.ts';
import { isHeavyTask } from './verbs.ts';
import { after, type InnerCommand, packageRunner } from './wrappers.ts';

/** Whether the call is heavy, or else the command that it runs. */
export type HeavyRule = (args: string[]) => boolean | InnerCommand;

export const always: HeavyRule = () => true;
export const never: HeavyRule = () => false;

/** Heavy with the listed subcommands. Those in `nested` have a rule of their own, and `otherwise` judges the rest. */
export function verbs(
  heavy: string,
  valued = '',
  nested: Record<string, HeavyRule> = {},
  otherwise?: HeavyRule,
): HeavyRule {
  return (args) => {
    const operands = afterOptions(args, valued);
    const [verb = '-'] = operands;
    if (Object.hasOwn(nested, verb)) return (nested[verb] as HeavyRule)(operands.slice(1));
    return setOf(heavy).has(verb) || (otherwise?.(operands) ?? false);
  };
}

/** Heavy unless its subcommand, or any of its options, is listed. */
export function unless(light: string): HeavyRule {
  return (args) => !args.some((word, index) => (index === 0 || word.startsWith('-')) && setOf(light).has(word));
}

/** Heavy only with one of these options. */
export function withOption(heavy: string): HeavyRule {
  return (args) => args.some((word) => setOf(heavy).has(word));
}

export const anyTask: HeavyRule = (args) => args.some((word) => !word.startsWith('-') && isHeavyTask(word));

/** Heavy with no target, as that is the default build, and with any target that is not known to be light. */
export function targets(valued: string, lightOptions: string): HeavyRule {
  const isLight = (target: string): boolean =>
    /^((dist)?clean|help|fmt|format|lint|list|version|tasks|projects|properties|dependenc|logs?|down|stop|status)(\b|[yi])/.test(
      target,
    );
  return (args) => {
    const named = args.filter((word, at) => !/^-|=|^\d+$|^\$/.test(word) && !setOf(valued).has(args[at - 1] ?? '-'));
    return !args.some((word) => setOf(lightOptions).has(word)) && (named.length === 0 || !named.every(isLight));
  };
}

const NODE_VERBS = 'install i ci clean-install add update up upgrade rebuild dedupe test t it start create';

/** Without a verb of their own, these run the script or else the program of that name. */
const scriptOrProgram: HeavyRule = (operands) => isHeavyTask(operands[0] ?? '') || operands;

function nodePackageManager(valued: string, otherwise?: HeavyRule): HeavyRule {
  const run: HeavyRule = (args) => scriptOrProgram(afterOptions(args, valued));
  const self: HeavyRule = (args) => rule(args);
  const rule: HeavyRule = verbs(
    NODE_VERBS,
    valued,
    {
      run,
      'run-script': run,
      exec: packageRunner,
      dlx: packageRunner,
      x: packageRunner,
      recursive: self,
      global: self,
      workspace: (args) => rule(args.slice(1)),
      workspaces: verbs('focus', '', {
        foreach: (args) => rule(afterOptions(args, '-j --jobs --from --include --exclude')),
        run,
      }),
    },
    otherwise,
  );
  return rule;
}

const yarnCommand = nodePackageManager(NODE_MANAGER, (operands) => operands.length === 0 || scriptOrProgram(operands));

export const npm = nodePackageManager(NPM);
export const pnpm = nodePackageManager(NODE_MANAGER, scriptOrProgram);
export const yarn: HeavyRule = (args) => args[0] !== '-v' && yarnCommand(args);

export const compose = verbs(
  'up build run start restart pull create watch',
  '-f --file -p --project-name --profile --env-file --project-directory',
);
const containerVerbs = (nested: Record<string, HeavyRule>): HeavyRule =>
  verbs('run build bake start restart pull create load', '-H --host -c --context --config -l --builder', nested);
const containerExec = after('-e --env -u --user -w --workdir --env-file', 1);
const containerGroup = containerVerbs({ exec: containerExec });
export const docker = containerVerbs({
  compose,
  exec: containerExec,
  buildx: containerGroup,
  container: containerGroup,
  image: containerGroup,
  machine: containerGroup,
});

export const pip = verbs('install wheel download sync', '--python --cache-dir');
const run = after(PYTHON_MANAGER);
export const pythonManager = verbs('install sync add update upgrade build create test', PYTHON_MANAGER, {
  run,
  pip,
  env: verbs('create update'),
  tool: verbs('install', '', { run: packageRunner, uvx: packageRunner }),
});

export const nodeTests = unless('list init --listTests --showConfig --clearCache -v');
export const unlessListing = unless('--collect-only --co -l --list --fixtures');
export const compiler = unless('-v -version -E -N');
export const agent = unless('mcp plugin extensions config doctor update login logout auth agents completion -v');

export const deno = verbs('test compile bench install check', '', { task: anyTask });
export const go = verbs('build test install run generate vet get', GO, { mod: verbs('download') });
export const cargo = verbs(
  'build b test t run r check c clippy bench install doc nextest miri tarpaulin llvm-cov watch',
  CARGO,
);
export const toolchain = verbs(
  'build compile test run install publish restore coverage runtest deps.get deps.compile',
  USUAL,
);
export const framework = verbs(
  'build dev develop start serve test e2e generate export check run-ios run-android run:ios run:android',
  USUAL,
);
export const appScript = verbs('test test:system test:all build install assets:precompile runserver');
export const installer = verbs('install reinstall upgrade dist-upgrade add bundle require', '-o');
export const bundler = verbs('install update add', '', { exec: after() }, (operands) => operands.length === 0);
export const mise = verbs('install', '', { run: anyTask, exec: (args) => args.slice(args.indexOf('--') + 1) });
export const vmManager = verbs('start up create build dev', '', { cluster: verbs('create start') });
