// The programs that are known by name: what their process is, whether their command is heavy, and whether they only
// wrap another. Each stands in one row. To add one, put its name in a row that fits it, or write a new row.

import { isRepeatableKind, type ProcessKind } from '../core/kinds.ts';
import * as heavy from './heavy-rules.ts';
import { always, anyTask, type HeavyRule, never, targets, unless, verbs } from './heavy-rules.ts';
import * as by from './kind-rules.ts';
import { setOf } from './options.ts';
import type { Runtime } from './runtimes.ts';
import { KEYWORDS } from './shell/shell-parser.ts';
import { CARGO, GO, NODE_MANAGER, NPM, PYTHON_MANAGER } from './valued-options.ts';
import * as wrap from './wrappers.ts';

export type { KindAndTool } from './kind-rules.ts';

interface Facts {
  /** Left out for one that counts as an unknown program, and so takes the kind of the build or test that started it. */
  kind?: ProcessKind;
  /** Its subcommand outranks `kind`. */
  bySubcommand?: by.SubcommandRule;
  /** Its options that take a value, where they are not the usual ones. */
  valued?: string;
  /** Its options outrank both. */
  byOptions?: by.OptionsRule;
  /** Left out for one that never is. */
  heavy?: HeavyRule;
  /** It only runs another command, whose weight is then its own. */
  wraps?: wrap.Unwrap;
  /** It runs a list of commands, and would begin that list again if it were restarted. */
  runsMany?: boolean;
  /** It is an interpreter, so its process goes by the script that it runs. */
  runtime?: Runtime;
  /** It only starts the program that was asked for. A `fetching` one downloads that first. */
  starter?: 'plain' | 'fetching';
  /** It runs whatever the project says, so the name of its task does not prove that a test is what runs. */
  runsTasks?: boolean;
  /** A wrapper or filter that is neither work that somebody waits for, nor worth ending: it leaves with the rest. */
  isPassive?: boolean;
  /** It counts as a build, but may have worked for hours on one result, which is lost with it. */
  isLongWork?: boolean;
  /** It keeps other programs running, and they outlive whoever asked for them. */
  isProcessManager?: boolean;
  /** It adopts the orphans below it, even where it is not PID 1. */
  isInit?: boolean;
  /** A test tool that Python runs with `-m`. A module named like any other is the project's own. */
  isPythonModule?: boolean;
  /** While a test runs, it points its standard output at a file of its own, so where that leads cannot be seen. */
  hidesOutput?: boolean;
  /** It only asks a daemon to run the program, which may be an MCP server. */
  runsContainers?: boolean;
  /** Bundlers run it as a service for as long as they live themselves. */
  servesBundlers?: boolean;
  /** It stops itself when its child is paused, and stays so when that is resumed. */
  stopsWithChild?: boolean;
  /** On TERM or a hang-up it removes a half-written target or a lock, and then dies of it. After KILL, make takes the stump for built. */
  tidiesOnTerm?: boolean;
  /** It can wait for what its arguments name. */
  awaits?: 'process' | 'lock';
  /** The monitor with its Netdata, or one of our hooks and watchers. */
  isOurs?: boolean;
  /** Further names, for the row's first program. */
  pattern?: RegExp;
}

export interface KnownProgram extends Facts {
  /** What verdicts call it. */
  tool: string;
}

/** `names` are separated by spaces. `tool=a,b` says that a and b are both called `tool`. */
const row = (names: string, facts: Facts): { names: string; facts: Facts } => ({ names, facts });

const test = { kind: 'test', heavy: always } as const;
const browserTest = { ...test, heavy: verbs('test install run open'), byOptions: by.servingOrInstallingVerb };
const build = { kind: 'build', heavy: always } as const;
const longWork = { ...build, isLongWork: true } as const;
const packageManager = { kind: 'other', starter: 'plain', runsTasks: true } as const;

const TESTS = [
  row('vitest=vitest,tinypool', { ...test, heavy: heavy.nodeTests, byOptions: by.servingVerbOrW }),
  row('mocha', { ...test, heavy: heavy.nodeTests, byOptions: by.watchesWithW }),
  row('jest=jest,jest-cli,jest-worker ava karma tap jasmine', { ...test, heavy: heavy.nodeTests }),
  row('playwright=playwright,playwright-core,@playwright/test', { ...browserTest, isPythonModule: true }),
  row('cypress=cypress,Cypress', browserTest),
  row('pytest=pytest,py.test', { ...test, heavy: heavy.unlessListing, isPythonModule: true, hidesOutput: true }),
  row('unittest', { ...test, heavy: heavy.unlessListing, isPythonModule: true }),
  row('rspec phpunit', { ...test, heavy: heavy.unlessListing }),
  row('tox nox', {
    ...test,
    heavy: heavy.unlessListing,
    byOptions: by.otherTask,
    runsTasks: true,
    isPythonModule: true,
  }),
  row('ctest', { ...test, heavy: heavy.compiler }),
  row('node-test=node:test stryker=stryker,@stryker-mutator/core xctest bats nextest=cargo-nextest gotestsum', test),
  row('puppeteer', { ...test, byOptions: by.servingOrInstallingVerb }),
  row('chromedriver geckodriver', test),
  // No kind: a program that calibrates models for days has this name too, and must not be disposable.
  row('pest', { heavy: heavy.unlessListing }),
  row('chrome=headless_shell', { ...test, pattern: /^(headless_shell|chrome-headless)/ }),
];

const BUILDS = [
  row('make=make,gmake,gnumake', {
    ...build,
    heavy: targets('-C -f -I --directory --file', '-n --dry-run -q -v'),
    tidiesOnTerm: true,
  }),
  row('ninja', { ...build, heavy: targets('-C -f', '-n -t') }),
  row('gradle=gradle,gradlew maven=mvn,mvnw sbt lein ant mill', {
    ...build,
    heavy: targets('-p -f -pl -P -T -x', '-v --stop --status'),
  }),
  row('cmake', { ...build, heavy: heavy.withOption('--build --workflow') }),
  row('meson bazel=bazel,bazelisk buck2 pants', { ...build, heavy: heavy.toolchain }),
  row('xcodebuild', { ...build, heavy: unless('-list -version -showsdks -showBuildSettings -showdestinations') }),
  row('gcc=gcc,g++,cc,c++,cc1,cc1plus,lto1,collect2', {
    ...build,
    heavy: heavy.compiler,
    pattern: /^(\w+-){0,4}(gcc|g\+\+)(-[\d.]+)?$/,
  }),
  row(
    `clang=clang,clang++,clang-tidy nvcc rustc=rustc,rustdoc,clippy-driver javac kotlinc ghc scons
    swiftc=swiftc,swift-frontend,swift-driver,swift-build msbuild=MSBuild,msbuild`,
    { ...build, heavy: heavy.compiler },
  ),
  row('tsc=tsc,typescript,tsgo,vue-tsc', {
    ...build,
    heavy: unless('--init --showConfig -v'),
    byOptions: by.watchesWithW,
  }),
  row('webpack=webpack,webpack-cli', { ...build, heavy: unless('-v'), byOptions: by.servingVerbOrW }),
  row('rspack', { ...build, heavy: unless('-v'), byOptions: by.servingVerb }),
  row('rollup swc babel=babel,@babel/cli', { ...build, heavy: unless('-v'), byOptions: by.watchesWithW }),
  row('esbuild', { ...build, heavy: unless('-v'), servesBundlers: true }),
  row('tsup rolldown electron-builder node-gyp eslint', { ...build, heavy: unless('-v') }),
  row('turbo nx', { ...build, heavy: anyTask, byOptions: by.servingVerb }),
  row('lerna rush moon', { ...build, heavy: anyTask }),
  row('mypy pyright pylint', { ...build, heavy: heavy.unlessListing }),
  row('golangci-lint pre-commit', { ...build, heavy: verbs('run') }),
  row('pip', { ...build, heavy: heavy.pip }),
  row('ffmpeg', { ...longWork, heavy: heavy.withOption('-i') }),
  row('nix-build', build),
  row('handbrake=HandBrakeCLI,handbrakecli x264 x265 av1=SvtAv1EncApp,aomenc,rav1e', longWork),
  // Not a `model`, which takes its memory at once and stays: training is work that ends.
  row('torchrun', longWork),
  // Light: a build starts these, and by hand they are mostly asked for their statistics or version.
  row('ld=ld,lld,mold ccache sccache', { ...build, heavy: never, pattern: /^ld\.(bfd|gold|lld|mold)$/ }),
  // Light: most runs of a formatter, a native linter or an image tool are over in a moment.
  row('prettier biome=biome,@biomejs/biome oxlint imagemagick=magick', { ...build, heavy: never }),
  row('ruff', { ...build, heavy: never, byOptions: by.servingVerb }),
  row('shellcheck hadolint actionlint stylelint flake8 swiftlint yamllint', { ...build, heavy: never }),
  // Light: they need little memory, stand in many pipelines, and may be how a full disk is relieved.
  row('xz zstd gzip=gzip,pigz bzip2 7z=7z,7zz tar', { ...longWork, heavy: never }),
];

/** Their subcommand says whether they build, test or serve. */
const TOOLCHAINS = [
  row('npm', {
    ...packageManager,
    valued: NPM,
    heavy: heavy.npm,
    bySubcommand: by.orRunner(by.verbOrScript, ['exec', 'x'], 'npx'),
  }),
  row('pnpm', {
    ...packageManager,
    valued: NODE_MANAGER,
    heavy: heavy.pnpm,
    bySubcommand: by.orRunner(by.verbOrScript, ['dlx'], 'pnpx'),
  }),
  row('yarn', {
    ...packageManager,
    valued: NODE_MANAGER,
    heavy: heavy.yarn,
    bySubcommand: by.orRunner(by.verbOrScript, ['dlx'], 'npx'),
  }),
  row('bun', {
    ...packageManager,
    runtime: 'javascript',
    valued: NODE_MANAGER,
    heavy: heavy.pnpm,
    bySubcommand: by.orOwnTests(by.orRunner(by.verbOrScript, ['x'], 'bunx'), 'bun-test'),
  }),
  row('deno', {
    kind: 'other',
    runtime: 'javascript',
    runsTasks: true,
    heavy: heavy.deno,
    bySubcommand: by.orOwnTests(by.verbOrScript, 'deno-test'),
  }),
  row('uv', {
    ...packageManager,
    valued: PYTHON_MANAGER,
    heavy: heavy.pythonManager,
    bySubcommand: by.orRunner(by.anyVerb, ['tool'], 'uvx'),
  }),
  row('poetry', { ...packageManager, valued: PYTHON_MANAGER, heavy: heavy.pythonManager, bySubcommand: by.anyVerb }),
  row('cargo', { kind: 'other', valued: CARGO, heavy: heavy.cargo, bySubcommand: by.anyVerb }),
  row('cross', { valued: CARGO, heavy: heavy.cargo, bySubcommand: by.anyVerb }),
  row('go', { kind: 'other', valued: GO, heavy: heavy.go, bySubcommand: by.anyVerb }),
  row('dotnet swift zig mix flutter', { kind: 'other', heavy: heavy.toolchain, bySubcommand: by.anyVerb }),
  row('stack cabal dune dart', { heavy: heavy.toolchain, bySubcommand: by.anyVerb }),
  row('rails', { kind: 'other', heavy: heavy.appScript, bySubcommand: by.anyVerb }),
  row('vite parcel', { kind: 'server', heavy: unless('-v'), bySubcommand: by.buildVerb }),
  row('next nuxt astro ng expo react-scripts', { kind: 'server', heavy: heavy.framework, bySubcommand: by.anyVerb }),
  row('nuxi gatsby remix react-native tauri', { heavy: heavy.framework, bySubcommand: by.anyVerb }),
  row('hugo jekyll', { kind: 'server', heavy: verbs('build'), bySubcommand: by.buildVerb }),
  row('pdm pipenv hatch rye pixi conda mamba micromamba', {
    valued: PYTHON_MANAGER,
    heavy: heavy.pythonManager,
    bySubcommand: by.buildVerb,
  }),
  row('bundle bundler', { heavy: heavy.bundler, bySubcommand: by.buildVerb }),
  row('brew gem pod composer rustup asdf', { heavy: heavy.installer, bySubcommand: by.buildVerb }),
  row('mise', { heavy: heavy.mise, bySubcommand: by.buildVerb }),
  row('nix', { heavy: verbs('build develop run'), bySubcommand: by.buildVerb }),
  // No kind: they run as root, and so count as the system's.
  row('apt apt-get dnf yum apk port', { heavy: heavy.installer }),
  // No kind: these run whatever the project says, servers included.
  row('run-s run-p npm-run-all just task rake invoke mage fastlane', { heavy: anyTask }),
  row('manage artisan setup', { heavy: heavy.appScript }),
  row('coverage', { heavy: verbs('run') }),
];

/** By tool. Ending one of these servers may lose what it holds. */
export const DATA_SERVERS = setOf('postgres mysql redis mongod memcached jupyter');

const FILTERS_BUT_TAIL = 'cat head wc cut tr sleep';
const FILTERS = `${FILTERS_BUT_TAIL} tail`;

// These lists cut across the rows, and go by exact name. A name that is added makes more processes disposable.
/** A search that runs one of these on what it finds is still only a search. */
const FILE_READERS = setOf('grep egrep fgrep rg ls stat wc cat head file du');
/** After a test or search in a command line, these lose nothing by running, unless their output is sent to a file. */
export const HARMLESS_PROGRAMS = setOf(`${FILTERS} echo printf date ls`);
/** These cannot write a file by themselves, as `sed`, `awk`, `sort` and `uniq` can. Only they may share a search's pipeline. */
export const PLAIN_FILTERS = setOf(FILTERS);
/** These die of TERM, which a Mac does not show. */
export const TEXT_TOOLS = setOf('sed awk sort uniq jq');

const SEARCHES = [
  row('rg ugrep=ugrep,ug grep=grep,egrep,fgrep,ggrep ag ack mdfind', { kind: 'search' }),
  row('find=find,gfind bfs', {
    kind: 'search',
    byOptions: by.actsWith(/^-(delete|exec|execdir|fprint[0f]?|fls)$/, FILE_READERS),
    wraps: wrap.afterWord(/^-exec(dir)?$/),
    runsMany: true,
  }),
  row('fd=fd,fdfind', {
    kind: 'search',
    byOptions: by.actsWith(/^(-[a-zA-Z]*[xX]|--exec(-batch)?(=.*)?)$/, FILE_READERS),
  }),
  row('ast-grep', { kind: 'search', byOptions: by.actsWith(/^(-U|--update-all)$/, FILE_READERS) }),
];

const SERVICES = [
  row(
    `postgres=postgres,postmaster mysql=mysqld,mariadbd redis=redis-server,valkey-server mongod memcached nginx caddy
    httpd=httpd,apache2 uvicorn gunicorn hypercorn flask streamlit puma php-fpm next=next-server nodemon
    jupyter=jupyter,jupyter-lab,jupyter-notebook,ipykernel_launcher webpack=webpack-dev-server cargo=cargo-watch
    http-server=http-server,serve,live-server wrangler=wrangler,workerd watchman watchexec`,
    { kind: 'server' },
  ),
  // Not a `test`, as other drivers of browsers are: it is a daemon, which any session may be using.
  row('agent-browser', { kind: 'server' }),
  row('pm2=pm2,PM2 supervisord', { kind: 'server', isProcessManager: true }),
  row('storybook', { kind: 'server', heavy: heavy.framework }),
  row('ollama=ollama,Ollama,ollama_llama_server', { kind: 'model', heavy: verbs('run serve pull create') }),
  row(
    `vllm llama.cpp=llama-server,llama-cli,llamafile,llama_cpp whisper=whisper,whisper-server,whisper-cli
    mlx=mlx_lm,mlx_lm.server,mlx_lm.generate,mlx_vlm sglang koboldcpp local-ai`,
    { kind: 'model', heavy: always, pattern: /^VLLM::/ },
  ),
  row('lm-studio=lms,lm-studio,llmster', { kind: 'model', heavy: verbs('load') }),
  row('docker podman', { kind: 'other', heavy: heavy.docker, runsContainers: true }),
  row('docker=docker-compose', { kind: 'other', heavy: heavy.compose }),
  row('colima limactl', { kind: 'vm', heavy: heavy.vmManager }),
  // No kind: each is small itself, and has a daemon or a VM do the work.
  row('nerdctl buildah finch container', { heavy: heavy.docker }),
  row('podman-compose', { heavy: heavy.compose }),
  row('minikube orb orbctl vagrant kind k3d devcontainer tilt skaffold supabase', { heavy: heavy.vmManager }),
  row('emulator', { heavy: always }),
  // Agents whose sessions are not followed. src/clients adds the others.
  row('aider opencode=opencode,opencode-ai cursor-agent copilot=copilot,@github/copilot openclaw', {
    kind: 'agent',
    heavy: heavy.agent,
  }),
  row('qwen=qwen,@qwen-code/qwen-code amp=@sourcegraph/amp kiro-cli crush droid', {
    kind: 'agent',
    heavy: heavy.agent,
  }),
  row('git', { kind: 'other', tidiesOnTerm: true }),
];

const RUNTIMES = [
  row('sh bash zsh dash ash ksh mksh fish csh tcsh nu pwsh', { runtime: 'shell', wraps: wrap.shell }),
  row('node nodejs tsx ts-node', { runtime: 'javascript', wraps: wrap.node }),
  row('python Python pypy py', { runtime: 'python', wraps: wrap.python, pattern: /^([Pp]ython|pypy)[\d.]*[tw]$/ }),
  row('ruby perl php', { runtime: 'script', wraps: wrap.interpreter }),
  row('java', { runtime: 'java' }),
];

const WRAPPERS = [
  row('npx pnpx bunx uvx', { kind: 'other', starter: 'fetching', wraps: wrap.packageRunner }),
  row('pipx', { kind: 'other', starter: 'fetching', heavy: heavy.pythonManager }),
  row(`${KEYWORDS.join(' ')} builtin noglob`, { wraps: wrap.after() }),
  row('nohup setsid chronic unbuffer corepack cross-env', { wraps: wrap.after() }),
  row('time', { wraps: wrap.after('-o -f'), isPassive: true }),
  row('timeout=timeout,gtimeout', { wraps: wrap.after('-s -k --signal --kill-after', 1), isPassive: true }),
  row('caffeinate', { kind: 'other', wraps: wrap.after('-t -w'), isPassive: true, awaits: 'process' }),
  row('exec', { wraps: wrap.after('-a') }),
  row('nice ionice', { wraps: wrap.after('-n -c') }),
  row('taskpolicy', { wraps: wrap.after('-c -d') }),
  row('arch', { wraps: wrap.after('-arch') }),
  row('sudo', { wraps: wrap.asUser, stopsWithChild: true }),
  row('doas', { wraps: wrap.asUser }),
  row('su runuser', { stopsWithChild: true }),
  row('env', { wraps: wrap.after('-u -C --unset --chdir') }),
  row('dotenv', { wraps: wrap.after('-e -v') }),
  row('stdbuf', { wraps: wrap.after('-i -o -e') }),
  row('xvfb-run', { wraps: wrap.after('-n -s -e -f') }),
  row('taskset chrt', { wraps: wrap.after('', 1) }),
  row('flock', { wraps: wrap.after('-w -E --timeout', 1), awaits: 'lock' }),
  row('xargs', { wraps: wrap.after('-n -P -I -L -s -d -a -E -J'), runsMany: true }),
  row('xcrun', { wraps: wrap.afterUnless(/^--?f(ind)?$/, '--sdk -sdk') }),
  row('command', { wraps: wrap.afterUnless(/^-[vV]/) }),
  row('eval', { wraps: wrap.joined() }),
  row('watch', { wraps: wrap.joined('-n --interval'), runsMany: true }),
  row('parallel', { wraps: wrap.joined('-j --jobs -n -N -a --memfree --halt'), runsMany: true }),
  row('concurrently', { wraps: wrap.concurrently, runsMany: true }),
  row('op doppler aws-vault', { wraps: wrap.afterWord(/^--$/) }),
  row(`${FILTERS_BUT_TAIL} tee bwrap`, { isPassive: true }),
  row('tail', { isPassive: true, awaits: 'process' }),
  row('gtail pidwait pwait waitpid', { awaits: 'process' }),
];

/** The person's programs and the system's. */
const DESKTOP = [
  row(
    `tmux screen SCREEN zellij byobu dtach abduco tmate ttyd mosh-server sshd sshd-session login Terminal iTerm2
    alacritty kitty wezterm wezterm-gui wezterm-mux-server ghostty Hyper Tabby warp warp-terminal xterm urxvt foot
    konsole gnome-terminal gnome-terminal-server ptyxis ptyxis-agent kgx tilix terminator xfce4-terminal`,
    { kind: 'terminal', pattern: /^iTermServer/ },
  ),
  row(
    `vi vim vim.basic vim.tiny gvim nvim emacs Emacs nano hx helix kak micro code code-insiders code-server codium
    cursor windsurf zed zed-editor sublime_text kate gedit idea pycharm webstorm goland clion rider rustrover
    phpstorm rubymine android-studio`,
    { kind: 'editor' },
  ),
  row(
    `chrome google-chrome google-chrome-stable chromium chromium-browser chrome_crashpad_handler firefox firefox-bin
    firefox-esr brave brave-browser msedge opera vivaldi-bin librewolf epiphany plugin-container`,
    { kind: 'browser', pattern: /^com\.apple\.WebKit/ },
  ),
  row(
    `vfkit krunkit firecracker cloud-hypervisor crosvm VBoxHeadless VirtualBoxVM vmware-vmx prl_vm_app dockerd
    containerd tart launchd_sim`,
    { kind: 'vm', pattern: /^(qemu-(system|kvm)|com\.apple\.Virtua|com\.docker\.|containerd-shim)/ },
  ),
  row('slack discord Discord spotify zoom teams thunderbird obsidian signal-desktop telegram-desktop steam', {
    kind: 'app',
  }),
  row('init systemd tini docker-init dumb-init', { kind: 'system', isInit: true }),
  row(
    `launchd cron crond dbus-daemon dbus-broker Xorg Xwayland gnome-shell
    kwin_wayland kwin_x11 plasmashell sway Hyprland pipewire wireplumber pulseaudio ssh-agent gpg-agent WindowServer
    loginwindow Finder Dock mds mds_stores mdworker_shared`,
    { kind: 'system', pattern: /^(systemd-|com\.apple\.|xdg-|gvfsd|gsd-)/ },
  ),
  row('netdata mac_pressure.plugin mac-pressure-keeper', { kind: 'system', isOurs: true }),
  // No kind: their arguments give it. The last three are names as Linux cuts them, at 15 characters.
  row('mac-pressure mac-pressure-hook mac-pressure-ho mac-pressure-ke mac_pressure.pl', { isOurs: true }),
];

/** Where patterns overlap, the first wins. */
const ROWS = [TESTS, BUILDS, TOOLCHAINS, SEARCHES, SERVICES, RUNTIMES, WRAPPERS, DESKTOP].flat();

export const LISTED_NAMES = ROWS.map(({ names }) => names);

const ROW_BY_NAME = new Map<string, { tool: string; facts: Facts; program?: KnownProgram }>();
for (const { names, facts } of ROWS) {
  for (const entry of names.split(/\s+/)) {
    const equals = entry.indexOf('=');
    if (equals < 0) ROW_BY_NAME.set(entry, { tool: entry, facts });
    else
      for (const name of entry.slice(equals + 1).split(','))
        ROW_BY_NAME.set(name, { tool: entry.slice(0, equals), facts });
  }
}

/** Made when first asked for: every hook holds this file, and looks up two or three names. */
function named(name: string): KnownProgram | undefined {
  const found = ROW_BY_NAME.get(name);
  if (found) found.program ??= { ...found.facts, tool: found.tool };
  return found?.program;
}

const WITH_PATTERN = ROWS.filter(({ facts }) => facts.pattern).map(
  ({ names, facts }): KnownProgram => ({ ...facts, tool: names.replace(/[\s=].*/s, '') }),
);

const PLATFORM = /[-_](darwin|macos|linux)[-_](arm64|aarch64|x64|amd64|x86_64)$/;

/** Also without the platform for which it was built. */
export const withoutVersion = (name: string): string => name.replace(PLATFORM, '').replace(/-?\d[\d.]{0,12}$/, '');

/** `clang-18` is `clang`. But `sh2` or `cat1` may be anybody's work, and as a shell or filter it could be disposable. */
export function findProgram(name: string): KnownProgram | undefined {
  const exact = named(name);
  if (exact) return exact;
  const unversioned = named(withoutVersion(name));
  const takesVersion = !unversioned?.isPassive && unversioned?.runtime !== 'shell';
  return (takesVersion ? unversioned : undefined) ?? WITH_PATTERN.find(({ pattern }) => pattern?.test(name));
}

export const isStarter = (tool = ''): boolean => !!named(tool)?.starter;
/** A test by its task's name only, as `npm run test:deploy` is. */
export const isTestTask = ({ kind, tool }: { kind: ProcessKind; tool?: string }): boolean =>
  kind === 'test' && runsTasks(tool);
/** To run it again costs only a little time. */
export const isCheapToRedo = ({ kind, tool }: { kind: ProcessKind; tool?: string }): boolean =>
  isRepeatableKind(kind) && !isLongWork(tool);
export const isLongWork = (tool = ''): boolean => !!named(tool)?.isLongWork;
const STREAM_TOOLS = setOf('sed awk uniq jq gzip pigz bzip2 xz zstd');
/** What it reads from a pipe, it passes on or packs as it comes. Not so `sort`. */
export const isFilter = (name: string): boolean => {
  const { isPassive, kind } = findProgram(name) ?? {};
  return !!isPassive || kind === 'search' || STREAM_TOOLS.has(name);
};
export const runsTasks = (tool = ''): boolean => !!named(tool)?.runsTasks;
export const isPackageRunner = (tool = ''): boolean => named(tool)?.starter === 'fetching';
export const isProcessManager = (tool = ''): boolean => !!named(tool)?.isProcessManager;
export const isUnfollowedAgent = (tool = ''): boolean => named(tool)?.kind === 'agent';
/** If it listens, it is a daemon that builds for others, as Gradle's is: it has no mode in which it shows a site. */
export const onlyBuilds = (tool = ''): boolean => named(tool)?.kind === 'build' && !named(tool)?.byOptions;
export const hidesOutput = (tool = ''): boolean => !!named(tool)?.hidesOutput;
export const isInit = (name: string): boolean => !!named(name)?.isInit;
export const isOurProgram = (name: string): boolean => !!named(name)?.isOurs;
export const startsServers = (tool = ''): boolean => isStarter(tool) || !!named(tool)?.runsContainers;
export const servesBundlers = (tool = ''): boolean => !!named(tool)?.servesBundlers;
export const stopsWithChild = (name: string): boolean => !!named(name)?.stopsWithChild;
export const awaitedBy = (name: string): Facts['awaits'] => named(name)?.awaits;

/** It only runs another command, and is no interpreter. */
export function isWrapper(name: string): boolean {
  const { wraps, runtime } = findProgram(name) ?? {};
  return !!wraps && !runtime;
}

/** A wrapper, or npm: it has nothing of its own to save, and at most passes a signal on. */
export const onlyStartsOthers = (name: string, tool = name): boolean =>
  isWrapper(name) || isStarter(tool) || runsTasks(tool);
