import { describe, expect, test } from 'vitest';
import { probing, STAND_INS } from '../../support/probing.ts';
import { standInLinux } from '../../support/stand-in-linux.ts';

const roleOf = ({ kind, tool }) => [kind, tool].filter(Boolean).join(' ');

describe.each(STAND_INS)('on %s', (_os, standIn) => {
  test.each([
    ['make > sh -c x > python3 gen.py', 'build make > shell > build make'],
    ['cargo test > rustc', 'test cargo > build rustc'],
    ['npm test > sh -c x > node t.js > claude > node job.js', 'test npm > shell > test npm > agent > other'],
    ['npm run dev > sh -c x > node app.js > esbuild --service', 'server npm > shell > server npm > server npm'],
    [
      'chromium --headless > chromium --type=zygote > chromium --type=renderer',
      'test chrome > test chrome > test chrome',
    ],
    ['pytest > firefox report.html', 'test pytest > browser'],
    ['code > node helper.js > zsh > node job.js', 'editor > editor > shell > other'],
    ['nvim > node /p/node_modules/typescript/lib/tsserver.js', 'editor > editor'],
    ['npx some-mcp > sh -c x > node index.js > simctl list', 'mcp npx > shell > mcp > other'],
  ])('%s', async (chain, expected) => {
    const machine = probing(standIn);
    const pids = [];
    for (const command of chain.split(' > ')) pids.push(machine.start(pids.at(-1) ?? 1, command.split(' ')));
    const { of } = await machine.scan();
    expect(pids.map((pid) => roleOf(of(pid))).join(' > ')).toBe(expected);
  });

  test.each(['codex', 'gemini'])('a hook that %s runs through a shell is no MCP server', async (name) => {
    const machine = probing(standIn);
    const client = machine.start(1, [name], { env: { _: `/opt/bin/${name}` } });
    const child = (argv, _) => machine.start(client, argv, { pgid: client, input: 'pipe', env: { _ } });
    const children = [
      child(['node', 'backup.js'], '/opt/bin/node'),
      child(['node', 'index.js'], `/opt/bin/${name}`),
      child(['npx', 'some-mcp'], '/opt/bin/npx'),
    ];
    await machine.scan();
    machine.end(client);
    const { of } = await machine.scan();
    expect(children.map((pid) => of(pid).kind)).toEqual(['other', 'mcp', 'mcp']);
  });

  test('a client’s lasting direct child is an MCP server, unless it is a command or a known helper', async () => {
    const machine = probing(standIn);
    const claude = machine.start(1, ['claude']);
    const codex = machine.start(1, ['codex']);
    const children = [
      machine.start(claude, ['node', 'index.js'], { pgid: claude }),
      machine.start(claude, ['docker', 'run', '-i', 'x'], { pgid: claude }),
      machine.start(codex, ['python3', 'server.py']),
      machine.start(claude, ['caffeinate'], { pgid: claude }),
      machine.start(claude, ['npx', 'status'], { pgid: claude, env: { CLAUDE_PID: String(claude) } }),
      machine.start(codex, ['python3', 'spin.py'], { env: { CODEX_THREAD_ID: 't' } }),
    ];
    const young = machine.start(claude, ['node', 'index.js'], { pgid: claude, input: 'pipe' });
    await machine.scan({ processes: true });
    const younger = machine.start(claude, ['node', 'index.js'], { pgid: claude, startedAt: machine.now() + 9000 });
    const { of } = await machine.scan();
    expect([...children, young, younger].map((pid) => of(pid).kind).join(' ')).toBe(
      'mcp mcp mcp other other other mcp other',
    );
    expect((await machine.scan()).of(younger).kind).toBe('mcp');
    machine.end(claude);
    machine.restartProbe();
    expect((await machine.scan()).of(young)).toMatchObject({ kind: 'mcp', owner: claude });
  });
});

test('a title does not make a known program unknown, and npm’s arguments stay out of its name', async () => {
  const machine = probing(standInLinux);
  const jest = machine.start(1, ['/usr/local/bin/node', '/p/node_modules/.bin/jest']);
  const npm = machine.start(1, ['/usr/local/bin/node', '/usr/bin/npm']);
  await machine.scan();
  machine.change(jest, { name: 'worker 3', argv: ['worker 3'] });
  machine.change(npm, { name: 'npm test hunter2', argv: ['npm test hunter2'] });
  const { of } = await machine.scan();
  expect(of(jest)).toMatchObject({ name: 'worker', kind: 'test', tool: 'jest' });
  expect(of(npm)).toMatchObject({ name: 'npm', kind: 'test', tool: 'npm' });
});

test('a fork that is caught before or during its exec of the same executable is looked at again', async () => {
  const machine = probing(standInLinux);
  const server = machine.start(1, ['/usr/local/bin/node', '/p/node_modules/.bin/vite']);
  const child = machine.start(server, ['/usr/local/bin/node', '/p/node_modules/.bin/vite'], { flags: 0x40 });
  await machine.scan();
  machine.change(child, { flags: 0, argv: [] });
  await machine.scan();
  machine.change(child, { argv: ['/usr/local/bin/node', '/p/node_modules/.bin/tsc'] });
  expect((await machine.scan()).of(child)).toMatchObject({ kind: 'build', tool: 'tsc' });
});
