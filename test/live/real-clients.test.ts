// The real clients, after our own install into an empty HOME, against a scripted model.

import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { CLIENT_IDS } from '../../src/clients/index.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { installedPath } from '../../src/store/installation.ts';
import { lit, reasonWith } from '../support/lit-verdicts.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';

/** Heavy by its words, and cheap to run. It leaves proof that it ran. */
const BUILD = 'echo built >> ran.txt; true || npm run build';
const lasting = (fields) => ({ ...fields, expiresAt: Date.now() + HOUR_MS });
const lightsIn = (text) => [...text.matchAll(/The machine is (\w+)/g)].map(([, light]) => light);
const buildsIn = ({ cwd }) => readFileSync(join(cwd, 'ran.txt'), 'utf8').match(/built/g).length;

/** A shell command that stands in for the monitor in the middle of a run. */
function turnTo(box, fields) {
  const staged = sandbox();
  staged.publish(lasting(fields));
  const copy = (name) => `cp ${shellWord(staged.home[name])} ${shellWord(box.home[name])}`;
  return `${copy('verdict')}; ${copy('light')}`;
}

async function installed(context, client) {
  needsClient(context, client);
  const box = sandbox();
  const { exitCode, stderr } = await box.run(['install', '--client', client, '--no-service']);
  expect(exitCode, stderr).toBe(0);
  return {
    ...box,
    play: (steps, options) => runClient(context, { client, userHome: box.userHome, steps, ...options }),
  };
}

describe.for(CLIENT_IDS)('%s', (client) => {
  test('hears nothing while GREEN, and does not mind a large payload going unread', async (context) => {
    const box = await installed(context, client);
    box.publish(lasting());
    // Too long for a pipe to hold, and for the system to run.
    const steps = [{ bash: `true # ${'word '.repeat(80_000)}` }, { bash: BUILD }];
    const run = await box.play(steps, { args: client === 'claude' ? ['--include-hook-events'] : [] });
    expect([run.exitCode, buildsIn(run)]).toEqual([0, 1]);
    expect(run.heard()).not.toMatch(/\[mac-pressure|mac-pressure-hook/);
    expect(run.stdout + run.stderr).not.toMatch(/EPIPE|broken pipe|clamping|hook (error|failed)|"outcome":"error"/i);
  });

  test('hears each change once, then GREEN once, and its commands run throughout', async (context) => {
    const box = await installed(context, client);
    box.publish(lasting());
    const run = await box.play([
      { bash: `${turnTo(box, lit('YELLOW', { change: 2 }))}; ${BUILD}` },
      { bash: BUILD },
      { bash: `${turnTo(box, lit('YELLOW', { change: 3, culprits: [] }))}; ${BUILD}; false` },
      { bash: turnTo(box, lit('RED', { change: 4 })) },
      { bash: BUILD },
      { bash: turnTo(box, { change: 5 }) },
      { bash: BUILD },
    ]);
    expect(lightsIn(run.heard())).toEqual(['YELLOW', 'YELLOW', 'RED', 'GREEN']);
    expect([run.exitCode, buildsIn(run)]).toEqual([0, 5]);
    // Each client shows in its own way that nobody is watching this run.
    expect(run.heard()).toContain('mac-pressure escalate');
    expect(run.heard()).not.toContain('--kill');
    const types = readEvents(box.home).map(({ type }) => type);
    expect(types.filter((type) => type === 'heavy-after-warning')).toHaveLength(3);
  });

  test('hears once of a light that came on before a heavy command, which then fails', async (context) => {
    const box = await installed(context, client);
    box.publish(lasting());
    const run = await box.play([{ bash: `${BUILD}; false`, before: turnTo(box, lit('YELLOW', { change: 2 })) }]);
    expect([lightsIn(run.heard()), buildsIn(run)]).toEqual([['YELLOW'], 1]);
  });

  test('hears RED at its start and on a prompt, and so does its subagent', async (context) => {
    const box = await installed(context, client);
    box.publish(lasting(lit('RED', { reasons: [reasonWith({ light: 'RED', text: 'swap-in is 40 MiB/s' })] })));
    const steps = [
      { subagents: 1, steps: [{ bash: BUILD }] },
      { bash: "timeout 60 sh -c 'until [ -e ran.txt ]; do sleep 0.1; done'" },
    ];
    const run = await box.play(steps, { env: { MAC_PRESSURE_MODE: 'interactive' } });
    const firstOf = (name) => run.requests.find(({ thread }) => thread === name).body;
    expect(lightsIn(firstOf('main'))).toEqual(['RED', 'RED']);
    expect(firstOf('main')).toMatch(/swap-in is 40 MiB\/s.*`mac-pressure --kill c7f3a91`/);
    expect(lightsIn(firstOf('subagent-1'))).toContain('RED');
    expect([run.exitCode, buildsIn(run)]).toEqual([0, 1]);
  });

  test('hears UNKNOWN, and goes on working when our hook crashes and when our files are deleted', async (context) => {
    const box = await installed(context, client);
    const entry = shellWord(join(box.home.root, 'bin', 'mac-pressure-hook'));
    const run = await box.play([
      { bash: `printf '#!/bin/sh\\necho crashed >&2; touch "$HOME/crashed"; exit 2\\n' > ${entry}` },
      { bash: BUILD },
      { bash: `find ${shellWord(box.home.root)} -delete` },
      { bash: BUILD },
    ]);
    expect(run.heard()).toContain('The machine is UNKNOWN: the monitor is not running');
    expect([existsSync(join(box.userHome, 'crashed')), existsSync(box.home.root)]).toEqual([true, false]);
    expect([run.exitCode, buildsIn(run)]).toEqual([0, 2]);
  });

  test('hears a RED after a tool that is no shell', async (context) => {
    const box = await installed(context, client);
    box.publish(lasting());
    const note = join(box.userHome, 'project', 'note.txt');
    const reading = {
      claude: { tool: 'Read', input: { file_path: note } },
      codex: { tool: 'view_image', input: { path: join(box.userHome, 'project', 'dot.png') } },
      gemini: { tool: 'read_file', input: { file_path: note } },
    };
    const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
    const running = box.play([
      { bash: `echo ${png} | base64 -d > dot.png; echo hi > note.txt` },
      { ...reading[client], before: turnTo(box, lit('RED', { change: 2 })) },
    ]);
    expect(lightsIn((await running).heard())).toEqual(['RED']);
  });
});

// Gemini waits for as long as a command keeps printing.
test.for(['claude', 'codex'])(
  '%s reads why a queued run waits, when its tool returns first',
  async (client, context) => {
    const box = await installed(context, client);
    box.publish(lasting(lit('RED')));
    const steps = [{ bash: `${shellWord(installedPath('bin/mac-pressure'))} run --timeout 25 -- true` }];
    const run = await box.play(steps, { env: { BASH_DEFAULT_TIMEOUT_MS: '10000' } });
    expect(run.calls[0].result.text).toMatch(/waiting up to .*RED.*has not started/s);
    expect(run.calls[0].result.text).not.toContain('not admitted');
  },
);

test('the Claude Code plugin is valid, installs, and delivers the warning', async (context) => {
  const claude = needsClient(context, 'claude');
  const box = sandbox({ CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' });
  // Only what the plugin is made of, so that it must find the command on PATH.
  const market = tempFolder();
  for (const part of ['.claude-plugin', 'hooks']) cpSync(installedPath(part), join(market, part), { recursive: true });
  const plugin = (...args) => execa(claude, ['plugin', ...args], { env: box.env });
  for (const folder of [market, join(market, 'hooks')]) {
    expect((await plugin('validate', folder)).stdout).toContain('Validation passed');
  }
  await plugin('marketplace', 'add', market);
  await plugin('install', 'mac-pressure@mac-pressure');

  box.publish(lasting(lit('YELLOW')));
  const env = { PATH: `${installedPath('bin')}:${process.env.PATH}` };
  const run = await runClient(context, { client: 'claude', userHome: box.userHome, steps: [{ bash: BUILD }], env });
  expect(lightsIn(run.heard())).toEqual(['YELLOW', 'YELLOW']);
  expect([run.exitCode, buildsIn(run)]).toEqual([0, 1]);
});
