import type { ProcessKind } from '../core/snapshot.ts';

export interface KindAndTool {
  kind: ProcessKind;
  /** Always a word of this folder's own, never text from a process. */
  tool?: string;
}

/** Names by kind. `tool=a,b` files the names a and b under that tool. */
const NAMES: Partial<Record<ProcessKind, string>> = {
  test: `vitest=vitest,tinypool jest=jest,jest-cli,jest-worker mocha ava tap karma jasmine cypress=cypress,Cypress node-test=node:test
    playwright=playwright,playwright-core,@playwright/test puppeteer stryker=stryker,@stryker-mutator/core
    pytest=pytest,py.test unittest tox nox rspec phpunit ctest xctest bats nextest=cargo-nextest gotestsum
    chromedriver geckodriver`,
  build: `make=make,gmake ninja cmake meson bazel=bazel,bazelisk buck2 scons ccache sccache xcodebuild msbuild=MSBuild
    gcc=gcc,g++,cc,c++,cc1,cc1plus,lto1,collect2 clang=clang,clang++,clang-tidy ld=ld,lld,mold nvcc
    rustc=rustc,rustdoc,clippy-driver swiftc=swiftc,swift-frontend,swift-driver,swift-build javac kotlinc ghc
    gradle=gradle,gradlew maven=mvn,mvnw sbt tsc=tsc,typescript,tsgo,vue-tsc esbuild webpack=webpack,webpack-cli
    rollup rolldown rspack swc babel=babel,@babel/cli tsup turbo nx lerna eslint prettier biome=biome,@biomejs/biome
    oxlint mypy pyright pylint ruff golangci-lint node-gyp pip=pip,pip3
    ffmpeg handbrake=HandBrakeCLI x264 x265 av1=SvtAv1EncApp,aomenc,rav1e imagemagick=magick
    xz zstd gzip=gzip,pigz bzip2 7z=7z,7zz tar`,
  search: 'rg ugrep=ugrep,ug grep=grep,egrep,fgrep,ggrep ag ack find=find,gfind bfs fd=fd,fdfind ast-grep mdfind',
  server: `postgres=postgres,postmaster mysql=mysqld,mariadbd redis=redis-server,valkey-server mongod memcached nginx
    caddy httpd=httpd,apache2 uvicorn gunicorn hypercorn flask streamlit puma php-fpm
    jupyter=jupyter,jupyter-lab,jupyter-notebook,ipykernel_launcher next=next-server webpack=webpack-dev-server nodemon
    http-server=http-server,serve,live-server storybook wrangler=wrangler,workerd watchman watchexec cargo=cargo-watch
    pm2=pm2,PM2 supervisord`,
  model: `ollama=ollama,Ollama,ollama_llama_server llama.cpp=llama-server,llama-cli,llamafile,llama_cpp
    mlx=mlx_lm,mlx_lm.server,mlx_lm.generate,mlx_vlm vllm sglang koboldcpp local-ai lm-studio=lms,lm-studio,llmster
    whisper=whisper,whisper-server,whisper-cli`,
  other: 'npx bunx uvx pnpx pipx docker=docker,docker-compose podman git caffeinate',
};

/** The person's programs and the system's. They have no `tool`. */
const UNTOOLED: Partial<Record<ProcessKind, string>> = {
  terminal: `tmux screen SCREEN zellij byobu dtach abduco tmate ttyd mosh-server sshd sshd-session login Terminal iTerm2
    alacritty kitty wezterm wezterm-gui wezterm-mux-server ghostty Hyper Tabby warp warp-terminal xterm urxvt foot konsole
    gnome-terminal gnome-terminal-server ptyxis ptyxis-agent kgx tilix terminator xfce4-terminal`,
  editor: `vi vim vim.basic vim.tiny gvim nvim emacs Emacs nano hx helix kak micro code code-insiders code-server codium
    cursor windsurf zed zed-editor sublime_text kate gedit idea pycharm webstorm goland clion rider rustrover`,
  browser: `chrome google-chrome google-chrome-stable chromium chromium-browser chrome_crashpad_handler firefox firefox-bin
    firefox-esr brave brave-browser msedge opera vivaldi-bin librewolf epiphany plugin-container`,
  vm: `vfkit krunkit firecracker cloud-hypervisor crosvm limactl colima VBoxHeadless VirtualBoxVM vmware-vmx prl_vm_app
    dockerd containerd tart`,
  app: 'slack discord Discord spotify zoom teams thunderbird obsidian signal-desktop telegram-desktop steam',
  system: `launchd init systemd tini docker-init dumb-init cron crond dbus-daemon dbus-broker Xorg Xwayland gnome-shell
    kwin_wayland kwin_x11 plasmashell sway Hyprland pipewire wireplumber pulseaudio ssh-agent gpg-agent WindowServer
    loginwindow Finder Dock mds mds_stores mdworker_shared netdata mac_pressure.plugin mac-pressure-keeper`,
};

const ROLES = new Map<string, KindAndTool>();
for (const [kind, names] of Object.entries(NAMES) as [ProcessKind, string][]) {
  for (const entry of names.split(/\s+/)) {
    const [tool = '', aliases = tool] = entry.split('=');
    for (const name of aliases.split(',')) ROLES.set(name, { kind, tool });
  }
}
for (const [kind, names] of Object.entries(UNTOOLED) as [ProcessKind, string][]) {
  for (const name of names.split(/\s+/)) ROLES.set(name, { kind });
}

const FAMILIES: [RegExp, KindAndTool][] = [
  [/^(qemu-(system|kvm)|com\.apple\.Virtua|com\.docker\.|containerd-shim)/, { kind: 'vm' }],
  [/^(systemd-|com\.apple\.(?!WebKit)|xdg-|gvfsd|gsd-)/, { kind: 'system' }],
  [/^com\.apple\.WebKit/, { kind: 'browser' }],
  [/^iTermServer/, { kind: 'terminal' }],
  [/^(headless_shell|chrome-headless)/, { kind: 'test', tool: 'chrome' }],
  [/^VLLM::/, { kind: 'model', tool: 'vllm' }],
  [/^(\w+-){0,4}(gcc|g\+\+)(-[\d.]+)?$/, { kind: 'build', tool: 'gcc' }],
  [/^ld\.(bfd|gold|lld|mold)$/, { kind: 'build', tool: 'ld' }],
];

/** A version after the name, as in `clang-18`, makes no other program. */
export function roleByName(name: string): KindAndTool | undefined {
  return (
    ROLES.get(name) ??
    ROLES.get(name.replace(/-?\d[\d.]{0,12}$/, '')) ??
    FAMILIES.find(([pattern]) => pattern.test(name))?.[1]
  );
}

/** Programs known by where they are installed, or by a Java main class or a Python module. */
const PLACES: [RegExp, KindAndTool][] = [
  [/\/pkg\/tool\/\w+\/(compile|link|vet|asm|cgo)$/, { kind: 'build', tool: 'go' }],
  [/\/go-build\d+\/.*\.test$/, { kind: 'test', tool: 'go' }],
  [/(^|\/)target\/([\w-]+\/){1,2}deps\/\w+-[0-9a-f]{16}$/, { kind: 'test', tool: 'cargo' }],
  [/^worker\.org\.gradle\.|^org\.gradle\.|gradle-(wrapper|launcher)[^/]*\.jar$/, { kind: 'build', tool: 'gradle' }],
  [/^org\.jetbrains\.kotlin\./, { kind: 'build', tool: 'kotlinc' }],
  [/^org\.codehaus\.plexus\.classworlds\./, { kind: 'build', tool: 'maven' }],
  [/surefirebooter[^/]*\.jar$|^org\.junit\./, { kind: 'test', tool: 'junit' }],
  [/^http\.server$/, { kind: 'server', tool: 'http-server' }],
  [/\/(ms-playwright|\.cache\/puppeteer)\//, { kind: 'test', tool: 'playwright' }],
  [/\/\.(vscode|cursor|windsurf)-server[^/]*\/(bin|cli)\/|^com\.intellij\./, { kind: 'editor' }],
  [/\/\.lmstudio\//, { kind: 'model', tool: 'lm-studio' }],
];

export const roleByPlace = (path: string): KindAndTool | undefined =>
  PLACES.find(([pattern]) => pattern.test(path))?.[1];

const BUNDLES: [RegExp, ProcessKind][] = [
  [/^(Terminal|iTerm2?|Warp|Alacritty|kitty|WezTerm|Ghostty|Hyper|Tabby|cmux)\b/, 'terminal'],
  [
    /^(Visual Studio Code|VSCodium|Cursor|Windsurf|Zed|Sublime Text|Emacs|MacVim|Nova|BBEdit|Android Studio)\b/,
    'editor',
  ],
  [/^(IntelliJ IDEA|PyCharm|WebStorm|GoLand|CLion|Rider|RubyMine|PhpStorm|RustRover)\b/, 'editor'],
  [/^(Google Chrome|Chromium|Safari|Firefox|Arc|Brave Browser|Microsoft Edge|Opera|Vivaldi|Orion|Zen)\b/, 'browser'],
  [/^(Docker|OrbStack|UTM|Parallels Desktop|VMware Fusion|VirtualBox|Rancher Desktop)\b/, 'vm'],
  [/^(Ollama|LM Studio)\b/, 'model'],
];

/** macOS: a helper goes by the outermost app around it. Command-line tools that an app merely ships are not apps. */
export function roleByBundle(path: string): KindAndTool | undefined {
  if (!path.includes('.app/Contents/MacOS/') && !path.includes('.app/Contents/Frameworks/')) return undefined;
  const bundle = path.slice(0, path.indexOf('.app/')).split('/').at(-1) as string;
  const kind = BUNDLES.find(([pattern]) => pattern.test(bundle))?.[1];
  return { kind: kind ?? (path.startsWith('/System/Library/') ? 'system' : 'app') };
}

/** Tools that fetch a package and run it. */
const PACKAGE_RUNNERS: ReadonlySet<string | undefined> = new Set(['npx', 'bunx', 'uvx', 'pnpx', 'pipx']);

/** Tools that only start the program that was asked for. */
const STARTERS: ReadonlySet<string | undefined> = new Set([
  ...PACKAGE_RUNNERS,
  'npm',
  'pnpm',
  'yarn',
  'bun',
  'uv',
  'poetry',
]);

export const isPackageRunner = (tool?: string): boolean => PACKAGE_RUNNERS.has(tool);
export const isStarter = (tool?: string): boolean => STARTERS.has(tool);
