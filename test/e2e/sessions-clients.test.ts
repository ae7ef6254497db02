import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/host/files.ts';
import { needsProgram } from '../support/needs.ts';
import { runClient } from '../support/real-client/run-client.ts';
import { BIN, sandbox } from '../support/sandbox.ts';

const HELPERS = `PATH=$(dirname "$1"):$MP:$PATH
await() { for i in $(seq 60); do "$@" && return; sleep 0.5; done; echo "gave up on: $*"; mac-pressure sessions; exit 1; }
listed() { mac-pressure sessions | grep -qE "$1"; }
pid_of() { mac-pressure sessions | awk -v project="$1" '$3 == project { print $1 }'; }
alive() { grep -qs '^State:.[RS]' "/proc/$1/status"; }
`;

/** Plays a person's terminal in a PID namespace of its own. `$@` is the client with the model's address. */
async function play(context, client, script, { steps, files = () => ({}) }) {
  const { userHome } = sandbox();
  const cwd = join(userHome, 'shop');
  const all = { 'play.sh': HELPERS + script, 'blog/README': '', ...files(userHome) };
  for (const [name, text] of Object.entries(all)) writeAtomically(join(userHome, name), text);
  const through = 'exec unshare -pf --mount-proc --kill-child bash ~/play.sh "$@" 2>&1';
  const { stdout } = await runClient(context, { client, userHome, cwd, steps, through, env: { MP: dirname(BIN) } });
  return { stdout, read: (name) => readFileSync(join(userHome, name), 'utf8') };
}

const claudeFiles = (home) => ({
  '.claude.json': JSON.stringify({
    hasCompletedOnboarding: true,
    projects: Object.fromEntries(['shop', 'blog'].map((name) => [join(home, name), { hasTrustDialogAccepted: true }])),
  }),
  '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'], defaultMode: 'dontAsk' } }),
});

test('Claude Code: two background sessions are two, and one is closed for good without its nohup job', async (context) => {
  needsProgram(context, 'tmux');
  const steps = [{ bash: 'nohup sleep 100 >/dev/null 2>&1 & echo $! >~/job; wait', background: true }];
  const script = `export ANTHROPIC_AUTH_TOKEN=$ANTHROPIC_API_KEY; unset ANTHROPIC_API_KEY
    claude --bg one; await test -s ~/job; cd ~/blog; claude --bg two
    await listed 'blog +[0-9]+ s +[0-9]+ s'; await listed 'shop +[0-9]+ s +[0-9]+ s'
    tmux -S ~/tmux -f /dev/null new-session -d 'claude agents'; await grep -qs '"spare":true' -r ~/.claude/sessions
    mac-pressure sessions --json >~/before
    mac-pressure sessions close --idle 1ms "$(pid_of shop)"
    mac-pressure sessions close --force "$(pid_of shop)"; echo "exit $?"
    alive "$(cat ~/job)" && echo 'the job lives'
    claude agents --json >~/after`;
  const { stdout, read } = await play(context, 'claude', script, { steps, files: claudeFiles });
  expect(stdout).toMatch(/Not closing.*it is working.*\nClosed Claude Code.*Spared: sleep.*exit 0\nthe job lives/s);
  expect(
    JSON.parse(read('before'))
      .sessions.map(({ project }) => project)
      .sort(),
  ).toEqual(['blog', 'shop']);
  expect(JSON.parse(read('after')).filter(({ pid }) => pid)).toMatchObject([{ name: 'two' }]);
});

test("Codex: a session whose command runs under the shared server stays, and the other's closing spares it", async (context) => {
  needsProgram(context, 'tmux');
  const steps = [{ bash: 'echo $$ >~/job; sleep 100; true', background: true }];
  const files = (home) => ({
    '.codex/config.toml': [
      'model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false',
      'approval_policy = "never"\nsandbox_mode = "danger-full-access"',
      ...['shop', 'blog'].map((name) => `[projects."${join(home, name)}"]\ntrust_level = "trusted"`),
      '[model_providers]\n',
    ].join('\n'),
  });
  const script = `printf '%s\\n' "$@" | sed -n 's/^model_providers\\.//p' >>~/.codex/config.toml
    open() { tmux -S ~/tmux -f /dev/null new-session -d -c ~/"$1" 'codex go'; await grep -rqs "task_complete" ~/.codex/sessions; }
    open shop; await test -s ~/job; open blog
    await listed 'blog'; await mac-pressure sessions close "$(pid_of blog)"
    mac-pressure sessions close --idle 1ms
    mac-pressure sessions close --force "$(pid_of '(shared')"
    alive "$(cat ~/job)" && echo 'the job lives'
    codex sandbox -- mac-pressure sessions; echo "exit $?"`;
  const { stdout } = await play(context, 'codex', script, { steps, files });
  expect(stdout).toMatch(
    /Closed Codex session \d+ \(blog\).*\(shop\): it is working: sleep.*sessions share.*the job lives/s,
  );
  expect(stdout).toMatch(/cannot be seen from here.*\nexit 77/);
});
