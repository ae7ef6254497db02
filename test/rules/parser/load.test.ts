import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UserError } from '../../../src/core/errors.ts';
import { formatRules } from '../../../src/rules/parser/format.ts';
import { MAX_RULES } from '../../../src/rules/parser/layers.ts';
import { MAX_FILE_BYTES } from '../../../src/rules/parser/load.ts';
import { alertKey, bindRules } from '../../../src/rules/parser/rule.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { rulesOf, ruleText } from '../../support/netdata.ts';
import { loadRules, parseRules } from '../../support/rules.ts';
import { tempFolder } from '../../support/sandbox.ts';
import { slowTest } from '../../support/slow.ts';

const CLEAN = `# a comment
 alarm: swap
    on: mac_pressure.swap_io
    os: macos
 every: 10
lookup: average -5m at -1m of in|out
  calc: $this * 2
  warn: $this > 1 AND \\
        # why
        $status < $CRITICAL
  crit: $this > 2
  info: Say "no" \\ now
 delay: up 10s down 5m multiplier 1.5 max 1h
`;
const NORMAL = `alarm: swap
on: mac_pressure.swap_io
os: macos
lookup: average -300s at -60s unaligned of in,out
every: 10s
calc: $this * 2
warn: ($this > 1) AND ($status < $CRITICAL)
crit: $this > 2
info: Say ’no’ / now
delay: up 10s down 5m multiplier 1.5 max 1h
`;
const normal = (text) => formatRules(rulesOf(text), 'os');

test.for(
  Object.entries({
    clean: CLEAN,
    CRLF: CLEAN.replaceAll('\n', '\r\n'),
    CR: CLEAN.replaceAll('\n', '\r'),
    BOM: `\uFEFF${CLEAN}`,
    tabs: CLEAN.replaceAll(' ', '\t'),
    'no-break spaces': CLEAN.replaceAll(' ', '\u00A0'),
    'spaces at the ends': CLEAN.replaceAll('\n', '  \n').replaceAll(':', ' :  '),
    capitals: CLEAN.toUpperCase().replace('SAY "NO" \\ NOW', 'Say "no" \\ now'),
    'no last newline': CLEAN.trimEnd(),
    'a host label': CLEAN.replace('os: macos', 'host labels: _os=Darwin'),
    'every dimension': CLEAN.replace('of in|out', 'unaligned of *'),
  }),
)('a file with %s means the same', ([, text]) => {
  expect(normal(text)).toBe(NORMAL);
});

test('our own Netdata gets the system as a host label', () => {
  expect(formatRules(rulesOf(CLEAN), 'host labels')).toBe(
    NORMAL.replace('os: macos', 'host labels: mac_pressure_os = macos').replace('alarm', 'template'),
  );
  const others = rulesOf(ruleText('a', 'calc: 1'), ruleText('b', 'calc: 1 ; os: linux', 'hog_1'));
  expect(formatRules(others, 'host labels')).toMatch(/^alarm: a\n.*\n\nalarm: b\n/s);
});

test('a lookup is repeated once a window unless told otherwise', () => {
  expect(normal('alarm: a\non: mac_pressure.ram\nlookup: min -4h')).toContain(
    'min -14400s unaligned of used\nevery: 14400s',
  );
});

test('binds a template to each chart of its context, on its own system', () => {
  const rules = rulesOf(
    ruleText('a', 'calc: 1 ; os: linux', 'hog', 'template'),
    ruleText('b', 'calc: 1', 'kernel_pressure'),
    ruleText('c', 'calc: $a + $b', 'hog_2'),
  );
  const keys = (os) => bindRules(rules, os).map((bound) => alertKey(bound).replace('mac_pressure.', ''));
  expect(keys('linux')).toEqual(['hog_1.a', 'hog_2.a', 'hog_3.a', 'hog_2.c']);
  expect(keys('darwin')).toEqual(['kernel_pressure.b', 'hog_2.c']);
});

const HOG = ruleText('hog', 'calc: 1', 'hog', 'template');

test.for([
  ['\n\nnonsense', "3: expected 'key: value'"],
  [': 1', "1: expected 'key: value'"],
  ['calc: 1', "1: 'calc:' comes before any 'alarm:' or 'template:' line"],
  ['alarm:', "1: 'alarm:' has no value"],
  ['alarm: 9a', "1: '9a' is not a name"],
  ['alarm: a b', "1: 'a b' is not a name"],
  ['alarm: a', "1: a needs an 'on:' line"],
  ['alarm: a\non: mac_pressure.ram\ncalc: 1', "1: a needs an 'every:' line"],
  [ruleText('a', 'units: %'), '1: a does nothing'],
  [ruleText('a', 'wran: 1'), "3: 'wran' is not supported; did you mean warn?"],
  [ruleText('a', 'families: eth0'), "3: 'families' is not supported; use alarm, template, on, os, host labels, lookup"],
  [ruleText('a', 'calc: 1 ; calc: 2'), "4: a has a second 'calc:' line"],
  [ruleText('a', 'calc: 1', 'rom'), "2: there is no chart 'mac_pressure.rom'; did you mean mac_pressure.ram?"],
  [
    ruleText('a', 'calc: 1', 'hogs', 'template'),
    "2: there is no chart 'mac_pressure.hogs'; did you mean mac_pressure.hog?",
  ],
  [ruleText('a', 'calc: 1', 'hog'), "2: a rule on mac_pressure.hog must start with 'template:'"],
  [ruleText('a', 'calc: 1', 'hog_1', 'template'), "2: a rule on mac_pressure.hog_1 must start with 'alarm:'"],
  [ruleText('a', 'calc: 1', 'light'), '2: no rule may read mac_pressure.light'],
  [ruleText('a', 'calc: $mac_pressure.light.light'), '3: there is no variable'],
  [ruleText('a', 'calc: $usde'), '3: there is no variable $usde; did you mean $used?'],
  [ruleText('alpha', 'crit: $alpho'), '3: there is no variable $alpho; did you mean $alpha?'],
  [
    ruleText('a', 'warn: $busy'),
    "3: there is no variable $busy; for another chart's dimension, write $mac_pressure.cpu.busy",
  ],
  [ruleText('a', 'calc: $zzzzzzzzzzz'), '3: there is no variable $zzzzzzzzzzz; use a dimension'],
  [HOG + ruleText('a', 'calc: $hog'), '7: $hog has a value for each chart of mac_pressure.hog'],
  [HOG + HOG, '5: hog is already defined at test.conf:1; rename it'],
  ...['busy', 'now', 'clear', 'after', 'before', 'green', 'red', 'update_every', 'last_collected_t'].map((name) => [
    ruleText(name, 'calc: 1'),
    `1: $${name} already means something else`,
  ]),
  [ruleText('a', 'lookup: avrage -1m'), "3: unknown lookup method 'avrage'; did you mean average?"],
  [ruleText('a', 'lookup: min 1m'), "3: expected a time in the past, such as -5m, not '1m'"],
  [ruleText('a', 'lookup: min'), "3: expected a time in the past, such as -5m, not ''"],
  [ruleText('a', 'lookup: min -1m percentage'), "3: 'percentage' is not supported; write lookup: average"],
  [ruleText('a', 'lookup: min -1m of'), "3: 'of' is not supported"],
  [ruleText('a', 'lookup: min -1m of usd'), "3: mac_pressure.ram has no dimension 'usd'; did you mean used?"],
  [ruleText('a', 'lookup: min -4h at -1s'), '3: a lookup can reach back 4h at most'],
  ...['0', '1.5s', '14401', 'x5', 'soon'].map((time) => [
    ruleText('a', `every: ${time}`),
    `3: '${time}' is not a time`,
  ]),
  [ruleText('a', 'os: plan9'), "3: 'plan9' is not supported; use macos or linux"],
  [ruleText('a', 'host labels: my_os = linux'), "3: 'my_os = linux' is not supported; use _os = macos"],
  ...['soon up 1s', 'up 1s soon'].map((delay) => [ruleText('a', `delay: ${delay}`), `3: cannot read '${delay}'`]),
  [ruleText('a', `info: ${'x'.repeat(3995)}`), '3: the line is over 4000 bytes'],
  [ruleText('a', `calc: ${Array(190).fill('1e19').join('+')}`), '3: the line is over 4000 bytes'],
])('refuses case %# by file and line', ([text, message]) => {
  expect(() => rulesOf(text)).toThrow(`test.conf:${message}`);
});

test.each([
  'TELEGRAM_BOT_TOKEN="123456:hunter2"',
  'PUSHOVER_APP_TOKEN="hunter2"',
  'URL="https://me:hunter2@hooks.test"',
  'hunter2:x@hooks.test',
])('does not quote %s, since the error is published', (line) => {
  expect(() => rulesOf(line)).toThrow(/^test\.conf:1: expected 'key: value'$/);
});

test('takes as many rules, and as long a line, as the limits say', () => {
  const texts = Array.from({ length: MAX_RULES }, (_, n) => ruleText(`a${n}`, 'calc: 1'));
  expect(rulesOf(...texts)).toHaveLength(500);
  expect(() => rulesOf(...texts, HOG)).toThrow('test.conf:2001: there are over 500 rules');
  expect(rulesOf(ruleText('a', `calc: 1 ; info: ${'x'.repeat(3994)}`))[0].text.info).toHaveLength(3994);
});

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

test("a later folder's file replaces the one of its name, and only .conf files count", () => {
  const [a, b, c, d] = ['a', 'b', 'c', 'd'].map((name) => ruleText(name, 'calc: 1'));
  const shipped = folderWith({ 'a.conf': a, 'b.conf': b, 'c.conf': c });
  const own = folderWith({
    'A.CONF': d,
    'c.conf': '',
    '.#b.conf': '?',
    'b.conf~': '?',
    'full.conf': '#'.repeat(MAX_FILE_BYTES),
  });
  expect(loadRules([shipped, own, join(own, 'missing')]).map(({ name }) => name)).toEqual(['b', 'd']);
});

test('names a file or a folder that cannot be read', () => {
  const load = (text) => () => loadRules([folderWith({ 'a.conf': text })]);
  expect(load('#'.repeat(MAX_FILE_BYTES + 1))).toThrow(
    'a.conf: cannot read the rules: the file is larger than the limit of 256 KiB',
  );
  expect(load(Buffer.from(CLEAN, 'utf16le'))).toThrow('save it as UTF-8');
  const folder = folderWith({ file: '' });
  expect(() => loadRules([join(folder, 'file')])).toThrow('file: cannot list the rules');
  mkdirSync(join(folder, 'a.conf'));
  expect(() => loadRules([folder])).toThrow('this is not a regular file');
});

function expectRefusedOrStable(text) {
  let first = '';
  try {
    first = formatRules(parseRules({ 'f.conf': text }), 'os');
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(/^f\.conf:\d+: \P{Cc}+$/u);
  }
  expect(normal(first)).toBe(first);
}

slowTest('any text is refused by line, or reads the same after it is normalised', () => {
  const words = fc.constantFrom(
    ...'$used $this $constructor 1 .5 1e999 nan ( ) ? : + - * / ! AND or < >= == abs( \\ \n # " of at -1m'.split(' '),
  );
  const noise = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.array(words).map((list) => list.join(' ')),
  );
  const folder = installedPath('health.d');
  const shipped = readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('\n');
  const splice = (text, at, cut, insert) =>
    text.slice(0, at % text.length) + insert + text.slice((at % text.length) + cut);
  fc.assert(
    fc.property(noise, (text) => expectRefusedOrStable(ruleText('a', `calc: ${text}`))),
    { numRuns: 1500 },
  );
  for (const [text, numRuns] of [
    [CLEAN, 1500],
    [shipped, 60],
  ]) {
    const edits = fc.property(fc.nat(), fc.nat(9), noise, (...edit) => expectRefusedOrStable(splice(text, ...edit)));
    fc.assert(edits, { numRuns });
  }
});
