import { describe, expect, test } from 'vitest';
import { recognise } from '../../src/clients/recognise.ts';
import { Signals } from '../../src/signals/signals.ts';
import { probing, STAND_INS } from '../support/probing.ts';
import { observe } from '../support/snapshots.ts';
import { blamed, RAM } from '../verdict/blame.ts';

const kindOf = (line) => recognise({ executable: line.split(' ')[0], argv: line.split(' ') }).kind;

test.each([
  ['/srv/me/.claude/remote/cli/3.0.4-ab12 --continue', 'agent'],
  ['/opt/tools/3.0.4 --continue', 'other'],
  ['node /usr/lib/node_modules/@github/copilot/index.js', 'agent'],
  ['node /opt/cursor-agent/versions/9.1/cli.js', 'agent'],
  ['node /opt/mine/versions/9.1/cli.js', 'other'],
  ['/usr/local/bin/shellcheck-linux-x86_64 a.sh', 'build'],
  ['/usr/local/bin/sleep-linux-x64 5', 'other'],
  ['/opt/notes/electron', 'app'],
  ['/opt/PhpStorm/bin/phpstorm', 'editor'],
  ['/opt/shop/node_modules/electron/dist/electron .', 'other'],
  ['node /srv/openvscode-server-1.9/out/server-main.js', 'editor'],
  ['/Volumes/x/watchOS.simruntime/Contents/bin/thing', 'vm'],
  ['java @/tmp/options org.gradle.launcher.GradleMain', 'build'],
  ['bun run --cwd apps/site build', 'build'],
  ['bun run --cwd apps/site main.ts', 'other'],
  ['pnpm vitest run', 'test'],
  ['pnpm vitest --watch', 'server'],
  ['finder mcp serve --quiet', 'mcp'],
  ['finder mcp is broken', 'other'],
  ['rm -r mcp', 'other'],
  ['python3 job.py serve', 'other'],
  ['relay serve --port 1', 'server'],
  ['./infer --model small.gguf', 'model'],
  ['./upload small.gguf', 'other'],
  ['gopls', 'server'],
  ['node /p/node_modules/yaml-language-server/out/main.js --stdio', 'server'],
  ['npx -y bash-language-server start', 'server'],
  ['mcp-language-server', 'mcp'],
  ['tsgo --lsp --stdio', 'server'],
  ['biome lsp-proxy', 'server'],
  ['ruff server', 'server'],
  ['deno lsp', 'server'],
  ['dart language-server --protocol=lsp', 'server'],
  ['make lsp', 'build'],
  ['rg lsp', 'search'],
  ['cp lsp backup', 'other'],
  ['python3 job.py lsp', 'other'],
])('%s is of kind %s', (line, kind) => expect(kindOf(line)).toBe(kind));

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  /** The kinds of a client's own children while it lives, and their standings once it has ended. */
  async function playOut(...children) {
    const machine = probing(standIn);
    const claude = machine.start(1, ['/usr/local/bin/claude']);
    const pids = children.map(([line, more]) => machine.start(claude, line.split(' '), { pgid: claude, ...more }));
    const { of } = await machine.scan();
    machine.end(claude);
    const { processes } = new Signals().observe(await machine.scan());
    return pids.map((pid) => `${of(pid).kind} ${processes.find(({ reading }) => reading.pid === pid).standing}`);
  }

  test("a language server is no MCP server, and is disposable only on its client's pipes", async () => {
    const gopls = (more) => ['/opt/gopls', { input: 'pipe', ...more }];
    expect(await playOut(gopls(), gopls({ listens: true }), gopls({ input: 'file' }))).toEqual([
      'server disposable',
      'server wanted',
      'server wanted',
    ]);
  });

  test("an option's value does not hide the subcommand after it", async () => {
    const machine = probing(standIn);
    const pid = machine.start(1, ['/opt/codex', '-c', 'model=small', 'app-server']);
    expect((await machine.scan()).of(pid).kind).toBe('host');
  });

  test('a command with the word mcp is not disposable, and a test runner that listens is', async () => {
    const command = { input: 'socket', env: { CLAUDECODE: '1' } };
    const left = await playOut(
      ['/opt/archive mcp', { ...command, pid: 700, pgid: 700 }],
      ['/usr/local/bin/pytest', { listens: true }],
    );
    expect(left).toEqual(['other wanted', 'test disposable']);
  });
});

test('a build daemon is a server, and is still timed as work', () => {
  const daemon = { pid: 9, kind: 'server', tool: 'gradle', listens: true, cores: 2 };
  const { hogs } = observe(new Signals(), { processes: [daemon] }, 30);
  expect([...hogs.keys()]).toEqual(['mac_pressure.work_hog_1']);
});

test('an agent whose sessions are not followed is left to the person, with no command that would fail', () => {
  const processes = [{ pid: 9, kind: 'agent', name: 'opencode', tool: 'opencode', memoryBytes: 2 ** 33 }];
  expect(blamed({ processes }, RAM)).toEqual(['ask-person 9']);
});
