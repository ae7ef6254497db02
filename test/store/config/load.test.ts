import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { defaultConfig, loadConfig, readConfig } from '../../../src/store/config/load.ts';
import { sandbox } from '../../support/sandbox.ts';

function read(content, host = 'devbox') {
  const { home, writeConfig } = sandbox();
  writeConfig(content);
  return readConfig(home, host);
}

async function load(content, host) {
  const { config, faults } = await read(content, host);
  expect(faults).toEqual([]);
  return config;
}

const CLEAN = 'guard:\n  mode: block\n  maxAgents: 5\n  minAvailable: 4GiB\ncontinuity:\n  enabled: true\n';
const utf16 = Buffer.from(`\uFEFF${CLEAN}`, 'utf16le');

test.each([
  ['as it is', CLEAN],
  ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['with CR', CLEAN.replaceAll('\n', '\r')],
  ['with a BOM', `\uFEFF${CLEAN}`],
  ['as UTF-16 LE', utf16],
  ['as UTF-16 BE', Buffer.from(utf16).swap16()],
  ['with a Latin-1 comment', Buffer.from(`# café\n${CLEAN}`, 'latin1')],
  ['in upper case', CLEAN.toUpperCase()],
  ['in snake case', CLEAN.replace('maxAgents', 'max_agents')],
  ['with quoted values', CLEAN.replace(/: (\w+)/g, ': "$1"')],
  ['with yes', CLEAN.replace('true', 'Yes')],
  ...['4GB', '4 GiB', '4096MB', '4g'].map((size) => [`with ${size}`, CLEAN.replace('4GiB', size)]),
])('a file saved %s means the same', async (_, content) => {
  expect(await load(content)).toMatchObject({
    guard: { mode: 'block', maxAgents: 5, minAvailable: 4 * GiB },
    continuity: { enabled: true },
  });
});

test.each(['', '\n', '# nothing yet\n', '---\n', 'guard:\nhosts:\n', 'guard:\n  mode:\n', 'hosts:\n  "*":\n'])(
  '%j gives the defaults',
  async (text) => expect(await load(text)).toEqual(defaultConfig()),
);

test('no file gives the defaults', async () => {
  expect(await loadConfig(sandbox().home)).toEqual(defaultConfig());
});

test.each(['off', 'OFF', 'false', 'no'])('mode: %s is off', async (word) => {
  expect((await load(`guard: { mode: ${word} }`)).guard.mode).toBe('off');
});

test('0 needs no unit', async () => {
  expect((await load('guard: { minAvailable: 0 }')).guard.minAvailable).toBe(0);
});

describe('hosts', () => {
  const text = `guard: { mode: warn, maxAgents: 7 }
notify: { command: [a, b] }
hosts:
  "*MacBook*": { guard: { mode: block }, notify: { command: [c] } }
  "build-?": { guard: { maxAgents: 20 } }
  "*book*": { guard: { mode: off } }
`;

  test('the first match is merged key by key, and replaces lists', async () => {
    expect(await load(text, 'my-macbook-pro.local')).toMatchObject({
      guard: { mode: 'block', maxAgents: 7 },
      notify: { command: ['c'] },
    });
  });

  test.each([
    ['build-1.example.org', 'warn', 20],
    ['build-12', 'warn', 7],
    ['notebook', 'off', 7],
  ])('%s gets %s and %i', async (host, mode, maxAgents) => {
    expect((await load(text, host)).guard).toMatchObject({ mode, maxAgents });
  });

  test('a dot in a glob is a dot', async () => {
    expect((await load('hosts: { a.c: { guard: { mode: block } } }', 'abc')).guard.mode).toBe('warn');
  });
});

test.each([
  ['gaurd:\n  mode: warn', ':1: gaurd: unknown key; did you mean guard?'],
  ['guard:\n  mode: warn\n  maxAgent: 2', ':3: guard.maxAgent: unknown key; did you mean maxAgents?'],
  ['guard:\nmaxAgents: 2', ':2: maxAgents: unknown key here; indent it under guard'],
  ['guard:\n  wallpaper: 2', ':2: guard.wallpaper: unknown key; use mode, '],
  ['\nGuard:\n  Mode: strict', ':3: guard.mode: found "strict"; use one of off, warn, block'],
  ['guard:\n  maxAgents: many', ':2: guard.maxAgents: found "many"; use a number'],
  ['guard:\n  maxAgents: -1', ':2: guard.maxAgents: found -1; use at least 0'],
  ['guard:\n  minAvailable: 4', ':2: guard.minAvailable: found 4; use a number with a unit, such as 4GiB'],
  ['guard:\n  minAvailable: 1,5GB', ':2: guard.minAvailable: found "1,5GB"; use a number with a unit'],
  ['guard:\n  mode: warn\n  mode: block', ':3: guard.mode: this key is given twice'],
  ['guard:\n  mode: warn\n  Mode: block', ':3: guard.Mode: mode is given twice'],
  ['guard:\n\tmode: warn', ':2: this line is indented with a tab'],
  ['guard:\n  mode:\u00A0warn\n  maxAgents: 1', ':2: write "key: value", with a plain space'],
  ['```yaml\nguard: {}\n```', ':1: remove the ``` lines'],
  ['guard: {}\n---\nrun: {}', ':2: a second document starts here'],
  ['hosts:\n  *mac*:\n    guard: {}', ':2: text that starts with * needs quotes'],
  ['hosts:\n  other:\n    guard:\n      mode: x', ':4: hosts.other.guard.mode: found "x"'],
  ['hosts: [a]', ':1: hosts: use one "NAME-GLOB": entry'],
  ['just words', ':1: use indented "key: value" lines'],
  [Buffer.from('notify:\n  command: [café]', 'latin1'), ':2: notify.command[0]: save the file as UTF-8'],
])('%j is refused with its place and cause', async (content, message) => {
  expect((await read(content)).faults).toEqual([expect.stringContaining(`config.yaml${message}`)]);
});

test('a file past the limit is refused', async () => {
  expect((await read('#'.repeat(MiB + 1))).faults[0]).toContain('larger than the limit of 1 MiB');
});

test('a folder in place of the file is a fault', async () => {
  const { home } = sandbox();
  mkdirSync(home.config, { recursive: true });
  expect((await readConfig(home)).faults).toEqual([expect.stringContaining('config.yaml: this is not a regular file')]);
});
