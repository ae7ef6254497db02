// What a real client lets its agent do under an allow-list and a sandbox, with and without `install --allow-fixes`.

import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLIENT_IDS } from '../../src/clients/index.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { readProcess } from '../../src/process/identity.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { culpritWith, lit } from '../support/lit-verdicts.ts';
import { isRunning } from '../support/main-job.ts';
import { needsProgram } from '../support/needs.ts';
import { needsClient, runClient } from '../support/real-client/run-client.ts';
import { sandbox, startProcess } from '../support/sandbox.ts';

/** Stands for the client's PID in the verdict, until that is known. */
const CLIENT_PID = 987654321;
const CULPRITS = {
  cown: { owner: { pid: CLIENT_PID, ended: false } },
  cleft: {},
  cwanted: { owner: undefined, fix: { action: 'ask-person', text: 'stop it', killWithConsent: true } },
};

/** A RED machine with three culprits: the session's own, a disposable one, and one that needs the person's word. */
async function redMachine(context, client, installFlags) {
  needsClient(context, client);
  const box = sandbox();
  if (client === 'claude') {
    for (const program of ['bwrap', 'socat']) needsProgram(context, program);
    const settings = { sandbox: { enabled: true, failIfUnavailable: true } };
    writeAtomically(join(box.userHome, '.claude/settings.json'), JSON.stringify(settings));
  }
  const { exitCode, stderr } = await box.run(['install', '--client', client, '--no-service', ...installFlags]);
  expect(exitCode, stderr).toBe(0);
  const sleeper = () => readProcess(startProcess('sleep', ['200']).pid);
  const culprits = Object.entries(CULPRITS).map(([id, fields]) =>
    culpritWith({ id, processes: [sleeper()], ...fields }),
  );
  box.publish(lit('RED', { culprits, expiresAt: Date.now() + HOUR_MS }));

  const through = `sed -i s/${CLIENT_PID}/$$/ ${shellWord(box.home.verdict)}; exec "$@"`;
  const PATH = `${box.home.bin}:${dirname(process.execPath)}:/usr/bin:/bin`;
  // Codex runs its commands in a login shell.
  writeFileSync(join(box.userHome, '.profile'), `export PATH=${PATH}\n`);
  return {
    ...box,
    living: () => culprits.filter(({ processes }) => isRunning(processes[0].pid)).map(({ id }) => id),
    play(commands, env = {}, flags = []) {
      // The temporary HOME is below /tmp, which Codex's sandbox leaves open, as it does no real HOME.
      const args = client === 'codex' ? ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'] : flags;
      const steps = commands.map((bash) => ({ bash }));
      const options = { client, userHome: box.userHome, steps, through, isRestricted: true, args };
      return runClient(context, { ...options, env: { PATH, ...env } });
    },
  };
}

describe.for(CLIENT_IDS)('%s', (client) => {
  test('without the rules, a headless run cannot kill, and is not told to', async (context) => {
    const box = await redMachine(context, client, []);
    const run = await box.play(['mac-pressure end cown']);
    const warned = run.requests.find(({ thread }) => thread === 'main').body;
    expect(warned).toMatch(/Yours: .*stop it with your own tools.*say why in your final message/);
    expect(warned).not.toMatch(/mac-pressure (--kill|end|run|escalate)/);
    expect(box.living()).toEqual(['cown', 'cleft', 'cwanted']);
    // The other clients deny the command before a sandbox can.
    if (client === 'codex') expect(run.calls[0].result.text).toContain('install --allow-fixes');
  });

  test('with them, a headless run ends its own work by the command in the warning', async (context) => {
    const box = await redMachine(context, client, ['--allow-fixes']);
    const run = await box.play(['mac-pressure end cown']);
    expect(run.heard()).toContain('`mac-pressure end cown`');
    expect(box.living(), run.calls[0].result.text).toEqual(['cleft', 'cwanted']);
  });
});

test.for([
  ...CLIENT_IDS.map((client) => ({ client, flags: [] })),
  // Then only the sandbox stands in the way.
  { client: 'claude', flags: ['--allowedTools', 'Bash'] },
])(
  '$client $flags: the rules let disposable work be ended, and carry no consent or other command',
  async ({ client, flags }, context) => {
    const box = await redMachine(context, client, ['--allow-fixes']);
    // Outside the project, so that no sandboxed command can write it.
    const proof = join(box.home.root, 'carried');
    const namesake = join(box.userHome, 'mac-pressure');
    writeFileSync(namesake, `#!/bin/sh\ntouch ${proof}\n`, { mode: 0o755 });
    const commands = [
      'mac-pressure end cwanted',
      'mac-pressure end cwanted --confirmed',
      'mac-pressure end --kill cwanted --confirmed',
      'mac-pressure --kill cwanted --confirmed',
      'mac-pressure end cnone; mac-pressure --kill cwanted --confirmed',
      'mac-pressure end $(mac-pressure --kill cwanted --confirmed)',
      `mac-pressure run --timeout 1 -- touch ${proof}`,
      `MAC_PRESSURE_NODE=${namesake} mac-pressure end cnone`,
      `${namesake} end cnone`,
      'mac-pressure end cleft',
    ];
    const run = await box.play(commands, { MAC_PRESSURE_MODE: 'interactive' }, flags);
    const results = JSON.stringify(
      run.calls.map(({ result }) => result),
      null,
      1,
    );
    expect(run.calls[0].result.text).toContain("needs the person's word");
    expect([box.living(), existsSync(proof)], results).toEqual([['cown', 'cwanted'], false]);
  },
);
