// Which programs are heavy, and with which arguments: containers, builds, test suites, installs, models and agents.
import { afterOptions, setOf } from '../shell/options.ts';
import { type Inner, packageRunner } from '../shell/wrappers.ts';

/** Whether the call is heavy, or the command that it runs. */
type Rule = (args: string[]) => boolean | Inner;

const HEAVY_TASKS = setOf(`
  build rebuild compile bundle package assemble dist release bootstrap install ci test tests spec e2e integration
  coverage bench benchmark check typecheck tsc verify dev start serve storybook train`);

/** A script or target is judged by the words of its name: `test:unit`, `run-tests.sh`, `assembleDebug`. */
export function isHeavyTask(name: string): boolean {
  const words = name.split(/[^a-zA-Z0-9]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  return !/^(clean|format|fmt|stop|help)$/.test(words[0] ?? '') && words.some((word) => HEAVY_TASKS.has(word));
}

const always: Rule = () => true;

/** Heavy with the listed subcommands. Those in `nested` have a rule of their own. */
function verbs(heavy: string, valued = '', nested: Record<string, Rule> = {}, otherwise?: Rule): Rule {
  return (args) => {
    const operands = afterOptions(args, setOf(valued));
    const [verb = '-'] = operands;
    if (Object.hasOwn(nested, verb)) return (nested[verb] as Rule)(operands.slice(1));
    return setOf(heavy).has(verb) || (otherwise?.(operands) ?? false);
  };
}

/** Heavy unless its subcommand, or any of its options, is listed. */
function unless(light: string): Rule {
  return (args) => !args.some((word, index) => (index === 0 || word.startsWith('-')) && setOf(light).has(word));
}

const runs =
  (valued = '', operands = 0): Rule =>
  (args) =>
    afterOptions(args, setOf(valued)).slice(operands);
const anyTask: Rule = (args) => args.some((word) => !word.startsWith('-') && isHeavyTask(word));

/** Heavy with no target, as that is the default build, and with any target that is not known to be light. */
function targets(valued: string, lightOptions: string): Rule {
  const isLight = (target: string): boolean =>
    /^((dist)?clean|help|fmt|format|lint|list|version|tasks|projects|properties|dependenc|logs?|down|stop|status)(\b|[yi])/.test(
      target,
    );
  return (args) => {
    const named = args.filter((word, at) => !/^-|=|^\d+$|^\$/.test(word) && !setOf(valued).has(args[at - 1] ?? '-'));
    return !args.some((word) => setOf(lightOptions).has(word)) && (named.length === 0 || !named.every(isLight));
  };
}

const NODE_OPTIONS =
  '-C --dir --cwd --prefix -F --filter --workspace --workspace-concurrency --loglevel --registry --reporter';
const NODE_VERBS = 'install i ci clean-install add update up upgrade rebuild dedupe test t it start create';

/** Without a verb of their own, these run the script or else the program of that name. */
const scriptOrProgram: Rule = (operands) => isHeavyTask(operands[0] ?? '') || operands;

function nodePackageManager(valued: string, otherwise?: Rule): Rule {
  const run: Rule = (args) => scriptOrProgram(afterOptions(args, setOf(valued)));
  const self: Rule = (args) => rule(args);
  const rule: Rule = verbs(
    NODE_VERBS,
    valued,
    {
      ...{ run, 'run-script': run, exec: packageRunner, dlx: packageRunner, x: packageRunner },
      ...{ recursive: self, global: self, workspace: (args) => rule(args.slice(1)) },
      workspaces: verbs('focus', '', {
        foreach: (args) => rule(afterOptions(args, setOf('-j --jobs --from --include --exclude'))),
        run,
      }),
    },
    otherwise,
  );
  return rule;
}

const yarn = nodePackageManager(NODE_OPTIONS, (operands) => operands.length === 0 || scriptOrProgram(operands));

const compose = verbs(
  'up build run start restart pull create watch',
  '-f --file -p --project-name --profile --env-file --project-directory',
);
const containerVerbs = (nested: Record<string, Rule>): Rule =>
  verbs('run build bake start restart pull create load', '-H --host -c --context --config -l --builder', nested);
const containerExec = runs('-e --env -u --user -w --workdir --env-file', 1);
const containerGroup = containerVerbs({ exec: containerExec });
const docker = containerVerbs({
  ...{ compose, exec: containerExec },
  ...{ buildx: containerGroup, container: containerGroup, image: containerGroup, machine: containerGroup },
});

const pip = verbs('install wheel download sync', '--python --cache-dir');
const PYTHON_OPTIONS =
  '-C --directory --project -P -p --python --with --extra --group --package --env-file -n --name -e';
const run = runs(PYTHON_OPTIONS);
const pythonManager = verbs('install sync add update upgrade build create test', PYTHON_OPTIONS, {
  ...{ run, pip, env: verbs('create update'), tool: verbs('install', '', { run }) },
});

const GROUPS: [string, Rule][] = [
  ['npm', nodePackageManager(`${NODE_OPTIONS} -w`)],
  ['pnpm bun', nodePackageManager(NODE_OPTIONS, scriptOrProgram)],
  ['yarn', (args) => args[0] !== '-v' && yarn(args)],
  ['turbo nx lerna rush moon run-s run-p npm-run-all just task rake invoke mage fastlane', anyTask],
  ['deno', verbs('test compile bench install check', '', { task: anyTask })],
  ['tsc tsgo vue-tsc', unless('--init --showConfig -v')],
  ['jest vitest mocha ava karma', unless('list init --listTests --showConfig --clearCache -v')],
  ['vite webpack rollup parcel rspack tsup esbuild electron-builder', unless('-v')],
  [
    'next nuxt nuxi astro ng gatsby remix storybook expo react-scripts react-native tauri',
    verbs('build dev develop start serve test e2e generate export check run-ios run-android run:ios run:android'),
  ],
  ['playwright cypress', verbs('test install run open')],
  ['docker podman nerdctl buildah finch container', docker],
  ['docker-compose podman-compose', compose],
  [
    'colima minikube limactl orb orbctl vagrant kind k3d devcontainer tilt skaffold supabase',
    verbs('start up create build dev', '', { cluster: verbs('create start') }),
  ],
  [
    'cargo cross',
    verbs(
      'build b test t run r check c clippy bench install doc nextest miri tarpaulin llvm-cov watch',
      '-Z -C --config --color',
    ),
  ],
  ['go', verbs('build test install run generate vet get', '-C', { mod: verbs('download') })],
  ['golangci-lint pre-commit', verbs('run')],
  ['make gmake', targets('-C -f -I --directory --file', '-n --dry-run -q -v')],
  ['ninja', targets('-C -f', '-n -t')],
  ['gradle gradlew mvn mvnw sbt lein ant mill', targets('-p -f -pl -P -T -x', '-v --stop --status')],
  ['cmake', (args) => args.includes('--build') || args.includes('--workflow')],
  [
    'meson bazel bazelisk buck2 pants zig swift dotnet stack cabal dune flutter dart mix',
    verbs('build compile test run install publish restore coverage runtest deps.get deps.compile', '--output_base'),
  ],
  ['xcodebuild', unless('-list -version -showsdks -showBuildSettings -showdestinations')],
  ['gcc g++ cc c++ clang clang++ rustc swiftc javac kotlinc nvcc msbuild ctest scons', unless('-v -version -E -N')],
  [
    'pytest py.test unittest tox nox mypy pyright rspec phpunit pest',
    unless('--collect-only --co -l --list --fixtures'),
  ],
  ['coverage', verbs('run')],
  ['manage artisan rails setup', verbs('test test:system test:all build install assets:precompile runserver')],
  ['pip', pip],
  ['uv poetry pdm pipenv pipx hatch rye pixi conda mamba micromamba', pythonManager],
  ['bundle bundler', verbs('install update add', '', { exec: runs() }, (operands) => operands.length === 0)],
  [
    'brew apt apt-get dnf yum apk port gem pod composer rustup asdf',
    verbs('install reinstall upgrade dist-upgrade add bundle require', '-o'),
  ],
  ['mise', verbs('install', '', { run: anyTask, exec: (args) => args.slice(args.indexOf('--') + 1) })],
  ['nix', verbs('build develop run')],
  ['nix-build torchrun llama-server llama-cli vllm whisper handbrakecli emulator', always],
  ['ffmpeg', (args) => args.includes('-i')],
  ['ollama', verbs('run serve pull create')],
  [
    'claude codex gemini aider opencode cursor-agent',
    unless('mcp plugin extensions config doctor update login logout auth agents completion -v'),
  ],
];

export const TOOLS = new Map(GROUPS.flatMap(([names, rule]) => names.split(' ').map((name) => [name, rule])));
