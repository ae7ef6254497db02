import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recognise } from '../../src/clients/recognise.ts';
import { PROCESS_KINDS } from '../../src/core/kinds.ts';
import { launchOf } from '../../src/process/darwin/launches.ts';
import { fileName, pickVariables } from '../../src/process/launch.ts';
import { parseCmdline } from '../../src/process/linux/launch.ts';

const describeNature = ({ kind, tool, client }) => [kind, client ?? tool].filter(Boolean).join(' ');
const onLinux = (argv, executable = argv[0]) =>
  recognise({ executable, argv: parseCmdline(`${argv.join('\0')}\0`, executable) });
const onMac = (argv, executable = argv[0]) => recognise(launchOf(fileName(executable).slice(0, 16), argv.join(' ')));

const NATIVE_CLAUDE = '/home/a/.local/share/claude/versions/2.1.358';
const CHROME = '/Applications/Google Chrome.app/Contents';

/** The expected kind and tool, the command (`|` separates arguments when some hold spaces), and the executable. */
const CASES = [
  ['agent claude', 'claude --resume', NATIVE_CLAUDE],
  ['agent claude', `${NATIVE_CLAUDE} -p hello`],
  ['agent claude', '/usr/lib/node_modules/@anthropic-ai/claude-code/bin/claude.exe'],
  ['agent claude', 'node /usr/lib/node_modules/@anthropic-ai/claude-code/cli.js'],
  ['agent claude', 'node --no-warnings /app/node_modules/@anthropic-ai/claude-agent-sdk/cli.js'],
  ['agent claude', 'claude', '/usr/bin/node'],
  ['agent claude', 'bun /home/a/.bun/bin/claude'],
  ['agent claude', '/Users/a/Library/Application Support/Claude/claude-code/2.1.9/claude|--verbose'],
  ['agent codex', 'node /usr/local/bin/codex exec'],
  ['agent codex', 'node|/Users/a/Library/Application Support/fnm/v22/bin/codex|exec'],
  ['agent codex', '/opt/homebrew/Caskroom/codex/1/codex-aarch64-apple-darwin'],
  ['host codex', 'codex --ask-for-approval never app-server'],
  ['mcp', '/x/bin/codex-code-mode-host --listen grpc+stdio://'],
  ['agent', '/opt/bin/shop-acp'],
  ['other', '/x/bin/codex --version'],
  ['other', 'node /usr/local/bin/gemini -h'],
  ['other', 'codex app-server --managed-daemon --help'],
  ['agent claude', 'claude explain --version'],
  ['app', '/usr/bin/claude-desktop'],
  ['host codex', '/Applications/Codex.app/Contents/Resources/codex app-server'],
  ['agent gemini', 'node --max-old-space-size=8192 /usr/local/bin/gemini -p hi'],
  ['agent gemini', 'node /x/node_modules/@google/gemini-cli/bundle/gemini.js'],
  ['search ugrep', 'ugrep -r x', NATIVE_CLAUDE],
  ['search rg', `${NATIVE_CLAUDE} --ripgrep x`],
  ['search rg', '/x/node_modules/@openai/codex/vendor/path/rg x'],
  ['other', 'codex-linux-sandbox -- ls', '/usr/bin/codex'],
  ['other', '/opt/tool/1.2.3'],
  ['other', 'python3 gemini.py'],
  ['other find', 'find . -name x -delete'],
  ['other find', 'find . -name x -fprint list'],
  ['other fd', 'fd -e png --exec=optipng'],
  ['other cargo', 'cargo --profile test run'],
  ['other mix', 'mix test:deploy'],
  ['server vite', 'vite test'],
  ['test bun-test', 'bun test'],
  ['server npm', 'npm run test:watch'],
  ['other', 'sort -rn'],
  ['other', 'awk $3>5{print}'],
  ['server vite', 'vite --mode test'],
  ['build vite', 'vite --mode e2e build'],
  ['other rails', 'rails -e test db:migrate'],
  ['build nox', 'nox -t release'],
  ['other bfs', 'bfs . -exec mv {} out ;'],
  ['other fd', 'fd -e png -x optipng'],
  ['other ast-grep', 'ast-grep -p a -r b -U'],
  ['search find', 'find / -exec grep -l x {} +'],
  ['search rg', 'rg -U -x word'],
  ['build cargo', 'cargo bench'],
  ['build cargo', 'cargo --color always build'],
  ['mcp uvx', 'uvx -p 3.12 mcp-server-git'],
  ['mcp npx', 'npx -p mcp-server-git start'],
  ['build npm', 'npm --loglevel silent run build'],
  ['build pnpm', 'pnpm -w run build'],
  ['server playwright', 'node /p/node_modules/.bin/playwright codegen'],
  ['build playwright', 'node /p/node_modules/.bin/playwright install --with-deps'],
  ['build cypress', 'node /p/node_modules/.bin/cypress install'],
  ['build puppeteer', 'node /p/node_modules/.bin/puppeteer browsers install chrome'],
  ['other', 'python3 ./scripts/tap 120'],
  ['other', '/p/scripts/karma'],
  ['other', 'node ava'],
  ['shell', 'bash scripts/bats'],
  ['other', 'python3 -m karma.backfill'],
  ['other', 'python3 -m ag.train'],
  ['test unittest', 'python3 -m unittest discover'],
  ['test jest', 'jest'],
  ['test jest', 'node ./node_modules/.bin/jest'],
  ['test pytest', 'python3 .venv/bin/pytest'],
  ['test rspec', 'ruby bin/rspec'],
  ['test phpunit', 'php vendor/bin/phpunit'],
  ['test yarn', 'node /p/.yarn/releases/yarn-4.1.0.cjs test'],
  ['test chromedriver', '/home/a/.cache/selenium/chromedriver/linux64/131/chromedriver'],
  ['other', './bfs -g 25', '/p/bfs'],
  ['other', '/p/build/bfs -g 25'],
  ['server vitest', 'node /p/node_modules/.bin/vitest --ui'],
  ['other', 'node claude.js'],
  ['other', 'less /home/a/bin/claude'],
  ['other', 'node -e claude'],
  ['other', 'node /x/run src/vitest'],
  ['other', 'python3 -c pytest'],
  ['other', 'python3 make.py'],
  ['other', 'node /home/a/mcp-notes/scripts/import.js'],
  ['other', '/Library/Frameworks/Python.framework/Versions/3.12/Resources/Python.app/Contents/MacOS/Python job.py'],
  ['other', 'node /srv/shop/dist/main.js start'],
  ['other', 'node /x/bin/../dist/main.js run -- make'],
  ['system mac-pressure', 'node --max-semi-space-size=1 --single-threaded --max-opt=1 /x/bin/../dist/main.js start'],
  ['system mac-pressure', 'node --max-semi-space-size=1 /x/bin/../dist/monitor.cjs collect'],
  ['system mac-pressure', 'node /usr/lib/node_modules/mac-pressure/dist/main.js supervise'],
  ['system', '/usr/sbin/netdata -D'],
  ['system', '/bin/sh /home/a/.mac-pressure/launcher/mac-pressure-keeper x'],
  ['agent claude', 'claude|mcp serve fails, mend it'],
  ['system', '/usr/libexec/logd'],
  ['shell', '-zsh', '/bin/zsh'],
  ['shell', 'bash -lc vitest'],
  ['shell', 'sh deploy.sh'],
  ['test vitest', 'node (vitest 3)', '/usr/bin/node'],
  ['test vitest', 'node --import tsx /p/node_modules/.pnpm/vitest@4/node_modules/vitest/dist/workers/forks.js'],
  ['test jest', 'node /p/node_modules/.bin/jest'],
  ['test node-test', 'node --test'],
  ['test pytest', 'python3.12 -X dev -m pytest -x'],
  ['test pytest', '/p/.venv/bin/python /p/.venv/bin/pytest'],
  ['test pnpm', 'node /usr/local/bin/pnpm --filter build test'],
  ['test npm', 'npm run test:unit', '/usr/bin/node'],
  ['test cargo', 'cargo +nightly test'],
  ['test cargo', '/p/target/debug/deps/shop-0123456789abcdef'],
  ['test go', '/tmp/go-build123/b001/shop.test -test.v'],
  ['other chrome', '/usr/lib/chromium/chromium --enable-automation --remote-debugging-pipe'],
  ['other chrome', '/home/a/.cache/ms-playwright/chromium-1/chrome-linux/chrome --remote-debugging-pipe'],
  ['test chrome', '/usr/lib/chromium/chromium --headless=new about:blank'],
  ['browser', '/home/a/.cache/ms-playwright/chromium-1/chrome-linux/chrome --remote-debugging-port=9222'],
  ['browser', '/home/a/.cache/puppeteer/chrome/linux-1/chrome-linux64/chrome'],
  ['browser', '/home/a/.cache/ms-playwright/webkit-1/minibrowser-gtk/bin/MiniBrowser'],
  ['test webkit', '/home/a/.cache/ms-playwright/webkit-1/minibrowser-wpe/bin/MiniBrowser --headless'],
  ['test firefox', '/home/a/.cache/ms-playwright/firefox-1/firefox/firefox -headless -juggler-pipe'],
  ['test chrome', '/home/a/.cache/ms-playwright/chromium-1/chrome-linux/chrome --headless'],
  ['test chrome', '/home/a/.cache/ms-playwright/chromium_headless_shell-1/chrome-linux/headless_shell'],
  ['other', '/home/a/.cache/ms-playwright/ffmpeg-1/ffmpeg-linux -i talk.webm talk.mp4'],
  ['build gcc', '/usr/libexec/gcc/x86_64-linux-gnu/13/cc1plus a.cc'],
  ['build gcc', 'x86_64-linux-gnu-g++-12 a.cc'],
  ['build clang', '/Applications/Xcode.app/Contents/Developer/usr/bin/clang-18 -c a.c'],
  ['build tsc', 'node /p/node_modules/typescript/bin/tsc'],
  ['build vite', 'node /p/node_modules/.bin/vite build'],
  ['build gradle', 'java -Xmx2g -cp a.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon'],
  ['build ffmpeg', 'ffmpeg -i claude.mov'],
  ['other cargo', 'cargo run -- test'],
  ['other git', 'git commit -m build'],
  ['server tsc', 'node /p/node_modules/.bin/tsc -w'],
  ['server jest', 'node /p/node_modules/.bin/jest --watchAll'],
  ['server vite', 'node /p/node_modules/.bin/vite'],
  ['server npm', 'npm run dev', '/usr/bin/node'],
  ['server postgres', 'postgres: checkpointer', '/usr/lib/postgresql/15/bin/postgres'],
  ['other npx', 'npm exec ccusage statusline', '/usr/bin/node'],
  ['other bunx', 'bun x ccusage'],
  ['other uvx', 'uv tool uvx black'],
  ['other pnpx', 'pnpm dlx cowsay mcp'],
  ['other pipx', 'python3 /usr/bin/pipx run black'],
  ['mcp npx', 'npm exec @playwright/mcp@latest', '/usr/bin/node'],
  ['mcp uvx', 'uv tool uvx mcp-server-git'],
  ['mcp', 'node /x/node_modules/@modelcontextprotocol/server-memory/dist/index.js'],
  ['mcp', 'node /x/figma-mcp/dist/index.js'],
  ['mcp', 'claude mcp serve'],
  ['model ollama', 'ollama runner'],
  ['model mlx', 'python3 -m mlx_lm.server'],
  ['terminal', 'tmux new -d claude'],
  ['terminal', '/Applications/iTerm.app/Contents/MacOS/iTerm2'],
  ['editor', 'nvim claude'],
  ['editor', '/Applications/Visual Studio Code.app/Contents/MacOS/Electron|.'],
  ['editor', '/home/a/.vscode-server/bin/abc/node /home/a/.vscode-server/bin/abc/out/server-main.js'],
  ['browser', 'firefox https://example.test/--headless'],
  ['browser', `${CHROME}/MacOS/Google Chrome|`],
  [
    'browser',
    `${CHROME}/Frameworks/F.framework/Helpers/Google Chrome Helper (Renderer).app/Contents/MacOS/Google Chrome Helper (Renderer)|--type=renderer`,
  ],
  ['vm', 'qemu-system-aarch64 -m 4G'],
  [
    'vm',
    '/System/Library/Frameworks/Virtualization.framework/XPCServices/V.xpc/Contents/MacOS/com.apple.Virtualization.VirtualMachine',
  ],
  ['app', '/Applications/Claude.app/Contents/MacOS/Claude'],
];

test.each(CASES)('%s: %s', (expected, command, executable = undefined) => {
  const argv = command.split(command.includes('|') ? '|' : ' ').filter(Boolean);
  expect(describeNature(onLinux(argv, executable))).toBe(expected);
  expect(describeNature(onMac(argv, executable))).toBe(expected);
});

test('a title that replaced the arguments is read as words', () => {
  expect(parseCmdline('npm run build\0\0\0\0', '/usr/bin/node')).toEqual(['npm', 'run', 'build']);
  expect(parseCmdline('/opt/My Tools/run\0', '/opt/My Tools/run')).toEqual(['/opt/My Tools/run']);
  expect(parseCmdline('', '')).toEqual([]);
});

test('words in a prompt or an argument never decide a kind', () => {
  const loaded =
    'claude codex vitest pytest build test mcp-server --headless --watch tmux /usr/bin/make node_modules/jest/x.js';
  const words = fc.array(fc.oneof(fc.constantFrom(...loaded.split(' ')), fc.string()), { maxLength: 12 });
  const commands = [
    ['claude', '-p'],
    ['node', '/usr/bin/codex', 'exec'],
    ['python3', 'job.py'],
    ['/usr/bin/cat'],
    ['bash', '-c'],
    ['vim'],
  ];
  fc.assert(
    fc.property(fc.constantFrom(...commands), words, (command, rest) => {
      for (const read of [onLinux, onMac])
        expect({ ...read([...command, ...rest]), isScript: undefined }).toEqual({
          ...read(command),
          isScript: undefined,
        });
    }),
    { numRuns: 500 },
  );
});

test('any command line gives a known kind, and a tool that is not its text', () => {
  const starts = fc.constantFrom('', 'node', 'npm', 'python3', 'bun', 'java', 'constructor', '__proto__');
  fc.assert(
    fc.property(starts, fc.array(fc.string({ unit: 'binary' })), (start, rest) => {
      for (const read of [onLinux, onMac]) {
        const { kind, tool = '' } = read([start, ...rest.map((word) => `${word}SECRET`)]);
        expect(PROCESS_KINDS).toContain(kind);
        expect(tool).toMatch(/^[a-z0-9.-]*$/);
      }
    }),
    { numRuns: 500 },
  );
});

test.each(['/', '/a', ' A', ' A/', 'node_modules/', '-', '1.', 'a-', ' HOME=', '/dist'])(
  'a huge line of %j is read',
  (piece) => {
    const line = piece.repeat(200_000);
    expect(onMac(['node', `/${line}`]).kind).toBe('other');
    expect(onMac([`/x${line}`], 'x').kind).toBe('other');
    expect(pickVariables(line, ' ', ['HOME', 'CLAUDE_PID']).CLAUDE_PID).toBeUndefined();
  },
);

test('a value from ps that is longer than a path is not taken', () => {
  const lengths = [1024, 1025].map(
    (length) => pickVariables(` HOME=${'x'.repeat(length)}`, ' ', ['HOME']).HOME?.length,
  );
  expect(lengths).toEqual([1024, undefined]);
});

test('only the named variables are taken from an environment', () => {
  expect(pickVariables('KEY=s\0MY_CLAUDE_PID=1\0CLAUDE_PID=7\0NOTE=x HOME=y\0', '\0', ['CLAUDE_PID', 'HOME'])).toEqual({
    CLAUDE_PID: '7',
  });
  expect(pickVariables(' KEY=s HOME=/Users/A B TOKEN=t', ' ', ['HOME'])).toEqual({ HOME: '/Users/A B' });
});
