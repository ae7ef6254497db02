import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scanProcesses } from '../../src/sessions/one-off-scan.ts';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { sandbox } from '../support/sandbox.ts';
import { endWithTest } from '../support/stand-in-session.ts';
import { until } from '../support/until.ts';

/** The least that passes for an MCP server, under a name that does not give it away. */
const SERVER = `
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'notes', version: '1' } },
    'tools/list': { tools: [] },
  }[method];
  if (method === 'tools/list') require('node:fs').writeFileSync(process.argv[2], String(process.pid));
  const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});`;

function configureServer(client, userHome) {
  const args = [join(userHome, 'index.cjs'), join(userHome, 'server.pid')];
  writeFileSync(args[0], SERVER);
  const json = JSON.stringify({ mcpServers: { notes: { command: 'node', args } } });
  const toml = `[mcp_servers.notes]\ncommand = "node"\nargs = ${JSON.stringify(args)}\n`;
  const [file, text] = {
    claude: ['.claude.json', json],
    codex: ['.codex/config.toml', toml],
    gemini: ['.gemini/settings.json', json],
  }[client];
  writeAtomically(join(userHome, file), text);
}

test.for(['claude', 'codex', 'gemini'])(
  'the real %s is one session, with its command, orphan and MCP server',
  async (client, context) => {
    needsClient(context, client);
    const { userHome, home } = sandbox();
    configureServer(client, userHome);
    const at = (name) => join(userHome, name);
    writeFileSync(
      at('job.cjs'),
      `const fs = require('node:fs'); fs.writeFileSync(process.argv[2], String(process.pid));
    setInterval(() => fs.existsSync('${at('done')}') && process.exit(), 100); setTimeout(process.exit, 110000);`,
    );
    writeFileSync(at('detach.sh'), `nohup node ${at('job.cjs')} ${at('orphan.pid')} >/dev/null 2>&1 &`);
    const steps = [
      { bash: `sh ${at('detach.sh')}; node ${at('job.cjs')} ${at('command.pid')}` },
      { text: 'Waiting.', delayMs: 100_000 },
    ];
    const stop = new AbortController();
    const run = runClient(
      { skip: context.skip, signal: stop.signal },
      { client, userHome, steps, prompt: 'Run vitest and make in tmux.' },
    );
    onTestFinished(() => stop.abort());
    run.catch(() => {});

    const pids = {};
    for (const name of ['server', 'orphan', 'command']) {
      pids[name] = endWithTest(await until(`the ${name}`, () => Number(tryReadText(at(`${name}.pid`))), 100_000));
    }
    const { processes, sessions, details, mcpServers } = await until('the server to count as one', async () => {
      const scan = await scanProcesses(home, undefined, { isForEnding: true });
      return scan.processes.find(({ pid }) => pid === pids.server).kind === 'mcp' && scan;
    });
    const own = details.filter(({ cwd }) => cwd === at('project'));
    for (const { pid } of processes.filter(({ pid, owner }) =>
      own.some((session) => [pid, owner].includes(session.pid)),
    ))
      endWithTest(pid);
    expect(own).toMatchObject([
      {
        transcript: expect.stringMatching(/\.jsonl$/),
      },
    ]);
    const { pid } = own[0];
    expect(mcpServers.get(pid)).toMatchObject([{ pid: pids.server, name: 'notes', isGlobal: true }]);
    expect(sessions).toContainEqual(
      expect.objectContaining({ pid, client, project: 'project', lastActiveAt: expect.any(Number) }),
    );
    const of = (name) => processes.find((row) => row.pid === pids[name]);
    expect([of('command'), of('orphan'), of('server')]).toMatchObject([
      { owner: pid, kind: 'other' },
      { owner: pid, kind: 'other' },
      { owner: pid },
    ]);
  },
);
