// Protect with each real client, under that client's own sandbox and permissions, on a small pretended machine.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commandKey, learnedBytes } from '../../src/admission/peaks.ts';
import { shellWord } from '../../src/core/safe-text.ts';
import { MiB } from '../../src/core/units.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { needs, needsProgram } from '../support/needs.ts';
import { runClient } from '../support/real-client/run-client.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';

const CLAUDE_RULE = ['--allowedTools', 'Bash(make *)'];
const GEMINI_RULE = ['--allowed-tools', 'run_shell_command(make)'];
const CODEX_RULE = 'prefix_rule(pattern=["make"], decision="allow")\n';

/** Codex runs what a rule allows outside its sandbox, and Claude Code has none until it is switched on. */
const SETUPS = [
  { name: 'Claude Code', client: 'claude', args: CLAUDE_RULE },
  {
    name: 'Claude Code in its sandbox',
    client: 'claude',
    args: [...CLAUDE_RULE, '--settings', '{"sandbox":{"enabled":true}}'],
  },
  { name: 'Codex in its sandbox', client: 'codex' },
  { name: 'Codex with a rule', client: 'codex', files: { '.codex/rules/make.rules': CODEX_RULE } },
  { name: 'Gemini CLI', client: 'gemini', args: GEMINI_RULE },
];

/**
 * The client runs `make build`, the only command that it is allowed, with protect on and 3 GiB of RAM. `recipe` is what
 * that does, and may use `$(HOLD) MIB SECONDS [MIB_PER_SECOND]`. `before` and `after` are shell text with the functions
 * of box.sh, and run in the project's folder around the client.
 */
async function buildUnderProtect(context, { client, args, files = {} }, { recipe, before = '', after = '' }) {
  needs(context, process.platform === 'linux' && process.geteuid() === 0, 'root on Linux');
  for (const program of ['make', 'python3', 'bwrap', 'socat']) needsProgram(context, program);
  const { userHome, home } = sandbox();
  const rig = tempFolder();
  mkdirSync(join(rig, 'bin'));
  const stage = `BOXED=1 T=${shellWord(rig)} P=${shellWord(installedPath('.'))} RAM_MB=3072 project=$PWD
    export PATH=$T/bin:$PATH
    . "$P/test/live/box.sh"
    # The rig covers files in its /proc, and a sandbox can mount its own only where there is one that is whole.
    mkdir proc; mount -t proc proc proc
    mac-pressure install --client ${client} --no-service >/dev/null; monitor; mac-pressure protect on >/dev/null
    cp hold.py "$project"; cd "$project"
    ${before}
    "$@"
    ${after}`;
  const all = { ...files, 'stage.sh': stage, 'project/Makefile': `HOLD = python3 hold.py\nbuild:\n\t@${recipe}\n` };
  for (const [path, text] of Object.entries(all)) writeAtomically(join(userHome, path), text);
  const result = await runClient(context, {
    client,
    userHome,
    args,
    isRestricted: true,
    steps: [{ bash: 'make build', waitMs: 30_000 }],
    through: `exec unshare -pfm --kill-child --mount-proc bash ${shellWord(join(userHome, 'stage.sh'))} "$@"`,
    timeoutMs: 240_000,
  });
  return { ...result, home, output: result.calls[0]?.result?.text ?? result.stdout + result.stderr };
}

test.for(SETUPS)('$name: a held build runs when room returns', { timeout: 300_000 }, async (setup, context) => {
  const { home, cwd, output, heard } = await buildUnderProtect(context, setup, {
    // Another agent's build, which goes on until this one has been seen to wait.
    before: `program cargo
      session "hook PreToolUse Bash 'cargo build'; cargo hold.py 1100 200 400 & echo \\$! >other; wait" >/dev/null 2>&1 &
      within 60 test -s other || broken 'the other build did not start'
      { within 150 is_queued waiting; sleep 3; touch has-room; kill "$(cat other)"; } &`,
    recipe: 'test -e has-room && $(HOLD) 300 3',
    // A size is saved just after its lease is released, and the box ends with this line.
    after: `has_its_size() { json 'v.peaks.some(([, [bytes]]) => bytes < 2 ** 29)' <"$HOME/.mac-pressure/state/peaks.json" | grep -q true; }
      within 30 has_no_lease; within 10 has_its_size 2>/dev/null; cp "$HOME/.mac-pressure/state/leases.json" .`,
  });
  expect(output).toContain('finished');
  expect(heard()).toMatch(
    /mac-pressure held this command for \d+ s: under 768 MiB would remain.*It then ran unchanged/,
  );
  expect(readEvents(home).filter(({ type }) => type === 'held')).toMatchObject([{ client: setup.client, end: 'room' }]);
  // Only a lease that found the build's processes can have learned its size.
  expect(learnedBytes(home, commandKey(home, cwd, ['make', 'build'])) / MiB).toSatisfy(
    (size) => size > 300 && size < 450,
  );
  expect(JSON.parse(readFileSync(join(cwd, 'leases.json'), 'utf8')).leases).toEqual([]);
});

test.for(SETUPS)('$name: the model reads why a stopped build ended', { timeout: 300_000 }, async (setup, context) => {
  const { home, cwd, heard } = await buildUnderProtect(context, setup, {
    before: `echo 'protect: { endAfter: 1s }' >"$HOME/.mac-pressure/config.yaml"
      python3 hold.py "$(up_to 55)" 200 >/dev/null & sleep 3`,
    recipe: '$(HOLD) 4000 1 150; touch went-on',
    after: 'ran_out && touch ran-out',
  });
  expect(heard()).toMatch(/Protect ended a command of this session \(.*make .*did not fail/);
  const deeds = readEvents(home).filter(({ type }) => type === 'paused' || type === 'ended');
  expect(deeds.map(({ type }) => type)).toEqual(['paused', 'ended']);
  expect(['went-on', 'ran-out'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});
