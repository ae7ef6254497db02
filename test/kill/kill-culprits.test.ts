import { expect, test } from 'vitest';
import { killCulprits } from '../../src/kill/kill-culprits.ts';
import { awaitExits } from '../../src/process/end/terminate.ts';
import { blind, fakeKernel, targetOf } from '../process/end/fake-kernel.ts';
import { verdictWith } from '../support/sandbox.ts';

const culprit = (id, pids, fix = {}, owner = { pid: 50, ended: true }) => ({
  id,
  text: `group ${id}`,
  fix: { action: 'kill', text: 'let it finish', ...fix },
  processes: pids.map(targetOf),
  owner,
});

const CULPRITS = [
  culprit('c-wait', [20, 10], { action: 'wait', killWithConsent: true }),
  culprit('c-spins', [30, 11], { action: 'ask-person', killWithConsent: true }),
  culprit('c-left', [10, 11]),
  culprit('c-app', [40], { action: 'ask-person' }),
  culprit('c-live', [60], {}, { pid: 50, client: 'codex', ended: false }),
  culprit('c-none', []),
];
const LIT = verdictWith({ light: 'RED', culprits: CULPRITS });

function attempt(targets, { verdict = LIT, kept = [], processes = {}, ...fields } = {}) {
  const kernel = fakeKernel({ 10: {}, 11: {}, 20: {}, 30: {}, 40: {}, 60: {}, ...processes });
  const request = {
    targets,
    dryRun: false,
    caller: { isAgent: true, conduct: 'interactive', session: { pid: 700 } },
    askPerson: async () => false,
    readState: () => ({ verdict, kept }),
    look: async () => ({ processes: [], pipes: [], prepareForSaves: async () => awaitExits }),
    kernel,
    ...fields,
  };
  const told = ({ culprit: { id }, members }) =>
    `${id}: ${members.map(({ pid, outcome, isSettled }) => `${pid} ${outcome}${isSettled ? '' : '!'}`).join(', ')}`;
  return { kernel, result: killCulprits(request).then((groups) => groups.map(told)) };
}

async function expectRefusal(targets, options, message) {
  const { kernel, result } = attempt(targets, options);
  await expect(result).rejects.toMatchObject({ exitCode: 77, message });
  expect(kernel.sent).toEqual([]);
}

test('takes a whole group by its id, or members by their PIDs, each once', async () => {
  expect(await attempt(['c-left']).result).toEqual(['c-left: 10 terminated, 11 terminated']);
  expect(await attempt(['11']).result).toEqual(['c-left: 11 terminated']);
  const { kernel, result } = attempt(['11', 'c-left', '10', '11']);
  expect(await result).toEqual(['c-left: 11 terminated, 10 terminated']);
  expect(kernel.blows()).toHaveLength(2);
});

test('a group whose members are all in an earlier one needs no word of its own', async () => {
  const verdict = { ...LIT, culprits: [CULPRITS[2], { ...CULPRITS[4], processes: [targetOf(10)] }] };
  expect(await attempt(['c-left', 'c-live'], { verdict }).result).toEqual(['c-left: 10 terminated, 11 terminated']);
});

const unlisted = (target) => `the current verdict does not list ${target}. Run mac-pressure to see what it lists.`;

test.each([
  ['99', unlisted('99')],
  ['10.0', unlisted('10.0')],
  [' 10', unlisted(' 10')],
  ['c\x1b[2J', unlisted('c [2J')],
  ['40', '40 is not to be killed. Its fix is: let it finish'],
  ['c-app', 'c-app is not to be killed. Its fix is: let it finish'],
  ['c-none', 'c-none is not to be killed. Its fix is: let it finish'],
  ['host-c1', 'host-c1 runs on the host, and can only be ended there.'],
])('refuses %j, and then signals no other target either', (target, message) =>
  expectRefusal(['c-left', target], {}, message),
);

const STALE = verdictWith({ light: 'UNKNOWN', culprits: CULPRITS, fault: { cause: 'it is old', mend: 'start' } });

test("refuses a verdict that is not fresh, or is a trace's", async () => {
  await expectRefusal(
    ['c-left'],
    { verdict: { ...STALE, fault: undefined } },
    expect.stringContaining('no fresh verdict'),
  );
  await expectRefusal(['c-left'], { verdict: STALE }, 'there is no fresh verdict: it is old. Mend: start');
  const message = "the verdict comes from a trace, so its PIDs are not this machine's.";
  await expectRefusal(['c-left'], { verdict: { ...LIT, source: 'trace' } }, message);
});

test("needs the person's word for another session's work and for a runaway", async () => {
  const why = 'it belongs to a living session (Codex, PID 50)';
  const advice = 'It would end node 60. Only the person can decide; if they agree, add --confirmed.';
  await expectRefusal(['c-left', 'c-live'], {}, `c-live was left alone: ${why}. ${advice}`);
  const questions = [];
  const askPerson = async (question) => questions.push(question) > 0;
  expect(await attempt(['c-live', '30'], { askPerson }).result).toEqual([
    'c-live: 60 terminated',
    'c-spins: 30 terminated',
  ]);
  expect(questions).toEqual([
    `group c-live\nThis ends node 60.\nThis needs your word: ${why}. End it?`,
    'group c-spins\nThis ends node 30.\nThis needs your word: its session has ended, but somebody may still want it. End it?',
  ]);
});

test('looks at the verdict again after the person has answered', async () => {
  const state = { verdict: LIT, kept: [] };
  async function askPerson() {
    state.verdict = verdictWith();
    return true;
  }
  await expectRefusal(['c-live'], { askPerson, readState: () => state }, unlisted('c-live'));
});

test('ends nothing if something was kept while the person was thinking', async () => {
  let kept = [];
  async function askPerson() {
    kept = [{ ...targetOf(40), name: 'train' }];
    return true;
  }
  const message = 'nothing was ended, since train 40 was kept meanwhile. Run this again.';
  await expectRefusal(['c-live'], { askPerson, readState: () => ({ verdict: LIT, kept }) }, message);
});

test('an autonomous run kills what descends from it, and no word gets it more', async () => {
  const run = { caller: { isAgent: true, conduct: 'autonomous', session: { pid: 700 } }, askPerson: async () => true };
  const denied = (id) =>
    `${id} was left alone: an autonomous run may kill only what it started. Do light work, then stop and say why in your final message. If you may run them: mac-pressure wait, then mac-pressure escalate.`;
  await expectRefusal(['c-left'], run, denied('c-left'));
  await expectRefusal(['c-live'], run, denied('c-live'));
  const processes = [{ ...targetOf(60), innerSession: 700 }, targetOf(20)];
  const nested = { ...run, verdict: { ...LIT, culprits: [{ ...CULPRITS[4], processes }] } };
  await expectRefusal(['c-live'], nested, denied('c-live'));
  expect(await attempt(['60'], nested).result).toEqual(['c-live: 60 terminated']);
});

test('whatever its fix, a culprit goes with consent, but for the agents in it', async () => {
  const processes = [targetOf(20), { ...targetOf(10), protected: true }];
  const verdict = { ...LIT, culprits: [{ ...CULPRITS[0], processes }] };
  await expectRefusal(['c-wait'], { verdict }, expect.stringContaining('--confirmed'));
  const { kernel, result } = attempt(['c-wait'], { verdict, askPerson: async () => true });
  expect(await result).toEqual(['c-wait: 20 terminated, 10 protected!']);
  expect(kernel.blows()).toEqual(['TERM 20 at 0']);
});

test('names the sandbox when none of a group can be seen, whoever asks', async () => {
  await expectRefusal(
    ['c-live'],
    { kernel: { ...fakeKernel(), read: blind } },
    expect.stringMatching(/^c-live was left alone: the system forbids .* outside the sandbox.*--allow-fixes/),
  );
  const processes = [{ ...targetOf(10), identity: 'boot-box-10-100-exe' }, targetOf(11)];
  const verdict = { ...LIT, culprits: [{ ...CULPRITS[2], processes }] };
  await expectRefusal(['10'], { verdict }, expect.stringMatching(/^c-left was left alone: its identity cannot be/));
  expect(await attempt(['c-left'], { verdict }).result).toEqual(['c-left: 10 unverifiable!, 11 terminated']);
});

test('never kills a kept process', async () => {
  const { kernel, result } = attempt(['c-left'], { kept: [targetOf(10)] });
  expect(await result).toEqual(['c-left: 10 kept!, 11 terminated']);
  expect(kernel.blows()).toEqual(['TERM 11 at 0']);
});

test('a reused PID is a member that has gone, but a refusal when it was typed', async () => {
  const processes = { 10: { stamp: 7 }, 11: { exe: 'vim' } };
  expect(await attempt(['c-left'], { processes }).result).toEqual(['c-left: 10 reused, 11 changed!']);
  expect(await attempt(['10'], { processes }).result).toEqual(['c-left: 10 reused!']);
});

test('a dry run goes all the way but for the signals', async () => {
  const { kernel, result } = attempt(['c-left'], { dryRun: true, processes: { 11: { uid: 0 } } });
  expect(await result).toEqual(['c-left: 10 would-end, 11 other-user!']);
  expect(kernel.sent).toEqual([]);
});

test.each([
  [undefined, "it may be the person's own work"],
  [{ pid: 50, project: 'a\nb c', ended: false }, 'it belongs to a living session (an agent in "a_b c", PID 50)'],
])('says why the work of %j needs a word', (owner, why) => {
  const verdict = { ...LIT, culprits: [{ ...CULPRITS[1], owner }] };
  return expectRefusal(['c-spins'], { verdict }, expect.stringContaining(`left alone: ${why}.`));
});

test.for([
  [
    'reads',
    ['upload'],
    [
      { pid: 10, pipe: 'p', isInput: false },
      { pid: 12, pipe: 'p', isInput: true },
    ],
    true,
  ],
  ['waits for', ['tail', '--pid=10'], [], true],
  ['has nothing to do with', ['upload'], [], false],
])('a leftover test, and work that %s it', async ([, argv, pipes, needsConsent]) => {
  const look = async () => ({
    processes: [
      { ...targetOf(10), ppid: 1, kind: 'test' },
      { ...targetOf(12), ppid: 1, kind: 'other', name: argv[0] },
    ],
    pipes,
    protectedPids: new Set(),
    keptPids: new Set(),
    namedPipesOf: () => [],
    mayHandleTerm: () => false,
    argvOf: (pid) => (pid === 12 ? argv : ['vitest']),
    prepareForSaves: async () => awaitExits,
  });
  if (needsConsent)
    await expectRefusal(['c-left'], { look }, expect.stringMatching(/ 12 .*Only the person can decide/));
  const agreed = needsConsent ? { reach: 'only', askPerson: async () => true } : {};
  expect(await attempt(['c-left'], { look, ...agreed }).result).toEqual(['c-left: 10 terminated, 11 terminated']);
});
