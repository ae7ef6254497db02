import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { DAY_MS, GiB } from '../../../src/core/units.ts';
import { type ConfigReading, readConfig, rememberConfig } from '../../../src/store/config/load.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { sandbox } from '../../support/sandbox.ts';

/** Saves each text in turn, with a reader after each, and gives the last reading. */
async function afterSaving(...texts) {
  const { home, writeConfig } = sandbox();
  let reading: ConfigReading;
  for (const text of texts) {
    if (text === undefined) rmSync(home.config);
    else writeConfig(text);
    reading = await readConfig(home, 'devbox');
    rememberConfig(home, reading);
  }
  return reading;
}

const CHOSEN = 'run:\n  budget: 2GiB\nguard:\n  mode: block\n  maxAgents: 1\n';
const IN_FORCE = { guard: { mode: 'block', maxAgents: 1 }, run: { budget: 2 * GiB } };

test.each([
  'notify: { enabeld: false }',
  'notfy: { enabled: false }',
  '  minAvailable: 4',
  '  heavyComands: true',
  '  agentMemory: 1GB\n  agentMemory: 2GB',
  'fleet: { listen: 19998 }',
  'hosts: { other: { guard: { mode: strict } } }',
  'hosts: { "*": { guard: { mode: strict } } }',
  'hosts: [a]',
  'supervise: { agents: { a: { cwd: x } } }',
  'notify: [',
  'notify:\n\tenabled: false',
  'hosts:\n  *mac*: {}',
  '  heavyCommands true',
  '  heavyCommands:true',
  '\theavyCommands: true',
  '   heavyCommands: true',
  ' heavyCommands: true',
  '  minAvailable: "4GiB',
  '```',
])('the fault in %j costs nothing else, even in a file that is read for the first time', async (fault) => {
  const { config, faults } = await afterSaving(`${CHOSEN}${fault}\n`);
  expect(config).toMatchObject(IN_FORCE);
  expect(faults).toEqual([expect.stringMatching(/config\.yaml:[5-8]: \w/)]);
});

test.each([
  'guard: { mode: block, maxAgents: 1\n',
  'guard:\n\tmode: "block" # mode: off\n\tmaxAgents: 1\n',
  'guard:\n  mode:block\n  maxAgents: 1\n',
  'hosts:\n  other:\n    run: { budget: 1GiB\n  devbox:\n    guard: { mode: block, maxAgents: 1 }\n',
  'hosts:\n  *mac*: {}\n  dev*:\n    notify: [\n    guard:\n      mode: block\n       maxAgents: 1\n  other: { guard: { mode: off } }',
])('block holds in %j, which is no YAML and was never good', async (text) => {
  const { config, faults } = await afterSaving(text);
  expect(config.guard).toMatchObject(IN_FORCE.guard);
  expect(faults).toHaveLength(1);
});

test('a host whose name is broken keeps its turn, and lends its settings to no other', async () => {
  const hosts = 'hosts:\n  "dev*":\n    guard: { mode: block }\n  "*":\n    guard: { mode: off }\n';
  expect((await afterSaving(hosts, hosts.replace('"dev*"', '"dev*'))).config.guard.mode).toBe('block');
  const others = 'hosts:\n  devbox:\n    run: { budget: 1GiB }\n\tmac:\n    guard: { mode: block }\n';
  expect((await afterSaving(others)).config.guard.mode).toBe('warn');
});

test.each([
  ['block', 'blokc'],
  ['mode', 'mdoe'],
  ['mode', 'strictness'],
  ['mode: ', 'mode:'],
  ['mode: ', 'mode '],
  ['  mode', 'mode'],
  ['  mode', '\tmode'],
  ['  mode', '     mode'],
  ['block', '"block'],
  ['guard', 'gaurd'],
  ['guard', 'limits'],
  ['guard', '  guard'],
  ['guard:', 'guard'],
  ['guard:\n', ''],
  ['run:', '<<<<<<< HEAD\nrun:'],
  ['maxAgents: 1', 'maxAgents: 1\nguard: { mode: off }'],
  [CHOSEN, 'just words'],
])('what was chosen last holds when %j becomes %j', async (right, wrong) => {
  const { config, faults } = await afterSaving(CHOSEN, CHOSEN.replace(right, wrong));
  expect(config).toMatchObject(IN_FORCE);
  expect(faults[0]).toMatch(/config\.yaml:\d: \w/);
});

test('beside a standing fault, a change or a removal applies, and is what holds later', async () => {
  const typo = 'notify: { enabeld: false }\n';
  const texts = ['guard: { mode: off }\nrun: { budget: 1GiB }', `${typo}guard: { mode: block }`];
  for (const { config } of [await afterSaving(...texts), await afterSaving(...texts, '{')]) {
    expect([config.guard.mode, config.run.budget]).toEqual(['block', undefined]);
  }
});

test('a file that was deleted is forgotten', async () => {
  expect((await afterSaving(CHOSEN, undefined, '{')).config.guard.mode).toBe('warn');
});

test('a copy that is the file itself, comments and all, holds too', async () => {
  const { home, writeConfig } = sandbox();
  writeAtomically(join(home.state, 'last-good', 'config.yaml'), `# mine\n${CHOSEN}`);
  writeConfig('{');
  expect((await readConfig(home)).config).toMatchObject(IN_FORCE);
});

test('every fault is named', async () => {
  const { faults } = await afterSaving('guard:\n  mode: x\n  maxAgent: 1\nrun: 3\n');
  expect(faults.map((fault) => /yaml:(\d)/.exec(fault)[1]).sort()).toEqual(['2', '3', '4']);
});

describe('a supervised agent never runs with a part left out', () => {
  const agents = (line) => `supervise:\n  agents:\n    b: { command: [b] }\n    a:\n      command: [a]\n${line}\n`;
  const good = agents('      cwd: ~/shop');

  test.each(['      cdw: ~/shop', '      cwd: [', '      cwd: ~/shop #2', '    cwd: ~/shop', 'cwd: ~/shop'])(
    '%j',
    async (line) => {
      expect((await afterSaving(agents(line))).config.supervise.agents.a).toBeUndefined();
      const { a, b } = (await afterSaving(good, agents(line))).config.supervise.agents;
      expect([a.cwd, b.command]).toEqual(['~/shop', ['b']]);
    },
  );

  test('and its fault spares the others', async () => {
    expect(Object.keys((await afterSaving(agents('      tier: x'))).config.supervise.agents)).toEqual(['b']);
  });
});

test.each(['continuity: { enabled: true, keepFor: 1 yr. }', 'continuty: { keepFor: 400d }', 'continuity: ['])(
  'no default bound deletes threads in place of %j',
  async (text) => expect((await afterSaving(text)).config.continuity.keepFor).toBeGreaterThan(400 * DAY_MS),
);

describe.each(['6f1c2a52-8f0e-4c1b-9d57-0b7a3e5d4c11', 'https://hooks.test/T0/hunter2', 'swordfish'])(
  'no fault quotes %s',
  (secret) => {
    test.each([
      'fleet:\n  key: S,',
      'fleet:\n  key S',
      'fleet:\n  key:S\n  name: a',
      'fleet: { key:S }',
      'fleet: { S }',
      'fleet:\n  S: key',
      'fleet: S',
      'fleet: { parent: S/ }',
      'fleet: { key: "S\\q" }',
      'fleet: { key: *S }',
      'fleet: { key: !S }',
      'fleet:\n  key: |S',
      'fleet:\n  key: "a" S',
      '%S\n---\n[',
      'S',
      'S:',
      'notify: { command: S }',
      'notify: { command: [curl], S }',
      'notify: { command: [curl, { S: [x] }] }',
      'notify:\n  command: curl S',
      'supervise: { agents: { a: { command: TOKEN=S claude } } }',
      'supervise: { agents: { a: { command: [a], env: { TOKEN: S } } } }',
      'supervise: { agents: { S-0 } }',
      'hosts: { S-0: x }',
      'guard: { mode: S-0 }',
    ])('in %j', async (text) => {
      const { faults } = await afterSaving(text.replace(/S/, secret));
      expect(faults).not.toEqual([]);
      expect(faults.join()).not.toContain(secret.slice(-7));
    });
  },
);

test('no slip of the hand in a chosen file throws, quotes its secrets, or loses block without a fault', async () => {
  const text = `fleet:\n  key: 6f1c2a52-8f0e-4c1b-9d57-0b7a3e5d4c11\nnotify:\n  command: [curl, https://h.test/hunter2]\n${CHOSEN}`;
  const slip = fc.tuple(fc.nat(text.length), fc.nat(3), fc.constantFrom('', ...' \t\n:,"\'[{*&!|-x'));
  await fc.assert(
    fc.asyncProperty(slip, async ([at, cut, sign]) => {
      const { config, faults } = await afterSaving(text, text.slice(0, at) + sign + text.slice(at + cut));
      expect(faults.join()).not.toMatch(/0b7a3e|6f1c2a|hunter/);
      if (faults.length > 0) expect(config.guard.mode).toBe('block');
    }),
    { numRuns: 200 },
  );
});
