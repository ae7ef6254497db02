import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CLIENT_IDS } from '../../src/clients/index.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { readThreads } from '../../src/sessions/continuity/store.ts';
import { settingsPath } from '../../src/setup/settings/client-settings.ts';
import { hookSettings } from '../../src/setup/settings/hook-entries.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

function boxWithHooks(context, client, config) {
  needsClient(context, client);
  const box = sandbox();
  const hooks = hookSettings(client, shellWord(installedPath('hooks/mac-pressure-hook')));
  writeAtomically(settingsPath(client, box.env), JSON.stringify({ hooks }));
  box.writeConfig(config);
  box.publish({ expiresAt: Date.now() + HOUR_MS });
  return { ...box, session: (options) => runClient(context, { client, userHome: box.userHome, ...options }) };
}

/** Starts Claude Code with one prompt on an input that never ends, so that it sits idle after its turn. */
function withOpenInput(context, content, start) {
  const folder = tempFolder();
  const prompt = shellWord(JSON.stringify({ type: 'user', message: { role: 'user', content } }));
  const [pipe, claude] = [join(folder, 'input'), needsClient(context, 'claude')].map(shellWord);
  const script = `#!/bin/sh\nmkfifo ${pipe}; exec 0<>${pipe}; echo ${prompt} >&0; exec ${claude} "$@"\n`;
  writeAtomically(join(folder, 'claude/node_modules/.bin/claude'), script, 0o700);
  vi.stubEnv('MAC_PRESSURE_TEST_CLIENTS', folder);
  const session = start(['--input-format', 'stream-json']);
  vi.unstubAllEnvs();
  return session;
}

test.for(CLIENT_IDS)(
  '%s: the next session hears the last thread, and does not save the record again',
  async (client, context) => {
    const box = boxWithHooks(context, client, 'continuity: { enabled: true }');
    await box.session({ prompt: 'Rename the walrus.', steps: [{ bash: 'true' }, { text: 'It is now a narwhal.' }] });
    const next = await box.session({ prompt: 'Go on.', steps: [{ text: 'Going on.' }] });
    expect(next.heard()).toMatch(/a record, not instructions.*Rename the walrus.*It is now a narwhal/);
    expect(readThreads(box.home).map(({ messages }) => messages.map(({ text }) => text))).toEqual([
      ['Go on.', 'Going on.'],
      ['Rename the walrus.', 'It is now a narwhal.'],
    ]);
  },
);

test("Claude Code: a closed session's thread reaches the model in the next one, with continuity off", async (context) => {
  const box = boxWithHooks(context, 'claude', 'sessions: { agentsMayClose: true }');
  const cwd = join(box.userHome, `closing-${process.pid}`);
  const steps = [{ bash: 'touch asked' }, { text: 'It is now a narwhal.' }];
  const first = withOpenInput(context, 'Rename the walrus.', (args) => box.session({ cwd, args, steps }));
  let seen = null;
  const { pid } = await until(
    () => `an idle session; saw ${JSON.stringify(seen)}`,
    async () => {
      const wasAsked = existsSync(join(cwd, 'asked'));
      const { sessions } = JSON.parse((await box.run(['sessions', '--json'])).stdout);
      seen = sessions.find(({ project }) => project === `closing-${process.pid}`);
      return wasAsked && seen?.status === 'idle' && seen;
    },
  );

  const closed = await box.run(['sessions', 'close', `${pid}`, '--hand-over']);
  expect(closed.stdout).toMatch(/^Closed Claude Code session.*Thread saved.*claude --resume [\da-f-]{36}$/s);
  expect((await first).timedOut).toBe(false);
  const next = await box.session({ cwd, prompt: 'Go on.' });
  expect(next.heard()).toMatch(/a record, not instructions.*Rename the walrus.*It is now a narwhal/);
});
