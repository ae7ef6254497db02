// Two sessions of a real client under one host: each is told what is its own, and ends only that.
import { expect, test } from 'vitest';
import { shellWord } from '../../src/core/safe-text.ts';
import { hoarder } from '../support/main-job.ts';
import { ruleFor, useOnlyRules } from '../support/monitor.ts';
import { needsProgram } from '../support/needs.ts';
import { TRUST_CODEX } from '../support/real-client/run-client.ts';
import { playTerminal } from '../support/real-client/terminal-play.ts';
import { BIN, sandbox } from '../support/sandbox.ts';

const KILL = `${shellWord(BIN)} --kill "$(cat ~/job)"`;
const OPEN = {
  claude: 'open() { (cd ~/"$1" && claude --bg "work on $1"); }',
  codex: `trusted=$(node ${shellWord(TRUST_CODEX)} codex); echo "$trusted" >>~/.codex/config.toml
    open() { tmux -S ~/tmux -f /dev/null new-session -d -c ~/"$1" "codex 'work on $1'"; }`,
};
/** A background session has nobody to ask. */
const REFUSAL = { claude: /an autonomous run may kill only/, codex: /it belongs to a living session \(Codex in shop/ };

test.for(['claude', 'codex'])('under the host of the real %s', async (client, context) => {
  needsProgram(context, 'tmux');
  const box = sandbox();
  useOnlyRules(box.home.rules, ruleFor('RED'));
  const isListed = `grep -qs "pid.:$(cat ${box.userHome}/job)," ${box.home.verdict}`;
  const steps = [
    { bash: `${hoarder(900).map(shellWord).join(' ')} & echo $! >~/job; wait`, background: true },
    { bash: 'true', before: `for i in $(seq 120); do ${isListed} && break; sleep 0.5; done` },
    {
      bash: `touch ~/ready; until [ -e ~/go ]; do sleep 0.2; done; ${KILL} >~/own 2>&1; touch ~/done`,
      background: true,
    },
    { text: 'Running.' },
    { bash: `${KILL} >~/other 2>&1; touch ~/tried` },
  ];
  const script = `mac-pressure install --client ${client} --no-service >/dev/null
    mac-pressure start --engine builtin >/dev/null 2>&1 &
    ${OPEN[client]}
    open shop; await test -e ~/ready; await grep -rqs 'Running\\.' ~/.${client} --include '*.jsonl'
    open blog; await test -e ~/tried
    mac-pressure record --count 1 >~/snapshot
    alive "$(cat ~/job)" && echo 'the job lives'
    touch ~/go; await test -e ~/done`;
  const { stdout, requests, read } = await playTerminal(context, client, script, { steps, box });
  const heardIn = (project) =>
    requests
      .filter(({ body }) => body.includes(`work on ${project}`))
      .map(({ body }) => body)
      .join('');

  expect(stdout).toContain('the job lives');
  expect(JSON.parse(read('snapshot')).processes.filter(({ kind }) => kind === 'host')).not.toEqual([]);
  expect(read('other')).toMatch(REFUSAL[client]);
  expect(read('own')).toContain('Ended 1 process');
  expect(heardIn('shop')).toContain('Yours: vitest');
  expect(heardIn('blog')).toContain("Someone else's: vitest");
  expect(heardIn('blog')).not.toContain('Yours: vitest');
});
