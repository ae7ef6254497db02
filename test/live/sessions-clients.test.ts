import { expect, test } from 'vitest';
import { needsProgram } from '../support/needs.ts';
import { playTerminal } from '../support/real-client/terminal-play.ts';

test('Claude Code: two background sessions are two, and one is closed for good without its nohup job', async (context) => {
  needsProgram(context, 'tmux');
  const steps = [{ bash: 'nohup sleep 100 >/dev/null 2>&1 & echo $! >~/job; wait', background: true }];
  const script = `claude --bg one; await test -s ~/job; cd ~/blog; claude --bg two
    await listed 'blog +[0-9]+ s +[0-9]+ s'; await listed 'shop +[0-9]+ s +[0-9]+ s'
    tmux -S ~/tmux -f /dev/null new-session -d 'claude agents'; await grep -qs '"spare":true' -r ~/.claude/sessions
    mac-pressure sessions --json >~/before
    mac-pressure sessions close --idle 1ms "$(pid_of shop)"
    mac-pressure sessions close --force "$(pid_of shop)"; echo "exit $?"
    alive "$(cat ~/job)" && echo 'the job lives'
    claude agents --json >~/after`;
  const { stdout, read } = await playTerminal(context, 'claude', script, { steps });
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
  const script = `open() { tmux -S ~/tmux -f /dev/null new-session -d -c ~/"$1" 'codex go'; await grep -rqs "task_complete" ~/.codex/sessions; }
    open shop; await test -s ~/job; open blog
    await listed 'blog'; await mac-pressure sessions close "$(pid_of blog)"
    mac-pressure sessions close --idle 1ms
    mac-pressure sessions close --force "$(pid_of '(shared')"
    alive "$(cat ~/job)" && echo 'the job lives'
    codex sandbox -- mac-pressure sessions; echo "exit $?"`;
  const { stdout } = await playTerminal(context, 'codex', script, { steps });
  expect(stdout).toMatch(
    /Closed Codex session \d+ \(blog\).*\(shop\): it is working: sleep.*sessions share.*the job lives/s,
  );
  expect(stdout).toMatch(/cannot be seen from here.*\nexit 77/);
});

test('Claude Code: a closed session exits with 0, so what started it goes on', async (context) => {
  needsProgram(context, 'tmux');
  const script = `tmux -S ~/tmux -f /dev/null new-session -d 'claude go && touch ~/committed'
    rests() { grep -qs '"status":"idle"' -r ~/.claude/sessions || { tmux -S ~/tmux send-keys Escape; false; }; }
    await grep -qs end_turn -r ~/.claude/projects; sleep 3; await rests
    await mac-pressure sessions close "$(pid_of shop)"
    await test -e ~/committed; echo 'it went on'`;
  const { stdout } = await playTerminal(context, 'claude', script, { steps: [{ text: 'Written.' }] });
  expect(stdout).toMatch(/Closed Claude Code.*it went on/s);
});
