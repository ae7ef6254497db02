import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { SettingsDraft } from '../../../src/setup/settings/draft.ts';
import { hookSettings, syncHooks } from '../../../src/setup/settings/hook-entries.ts';

const OURS = '/h/bin/mac-pressure-hook --client claude';
const group = (command) => ({ hooks: [{ type: 'command', command }] });
const WANTED = { Stop: [group(OURS)] };
const THEIRS = JSON.stringify(group('say done'));

function edit(text, wanted, found?) {
  const draft = new SettingsDraft('settings.json', text, found);
  syncHooks(draft, wanted);
  return draft;
}

function expectRoundTrip(text) {
  const wanted = hookSettings('claude', "'/it'\\''s here/bin/mac-pressure-hook'");
  const added = edit(text, wanted);
  const errors = [];
  const { hooks } = parse(added.result().replace('\uFEFF', ''), errors);
  expect(errors).toEqual([]);
  for (const [event, groups] of Object.entries(wanted)) expect(hooks[event].slice(-groups.length)).toEqual(groups);
  expect(edit(added.result(), wanted, added.undoNotes).isChanged()).toBe(false);
  expect(edit(added.result(), {}, added.undoNotes).result()).toBe(text);
}

test.each([
  undefined,
  '',
  '\n',
  '\uFEFF',
  '// nothing yet',
  '{}',
  '{ }\n',
  '{\n}\n',
  '{ /* later */ }',
  '{\n  // later\n}',
  '{"a":1}',
  '\uFEFF{\r\n\t"a": 1.50 // why  \r\n}',
  '{ "hooks": {} }',
  '{\n    "hooks": { "Stop": [] },\n    "z": [1,   2]\n}\n',
  `{\n  "hooks": {\n    "Stop": [${THEIRS}] /* mine */\n  }\n}\n`,
  `{"hooks": {"Stop": [\n${THEIRS}]}}`,
  '{"hooks": {"Stop": []}, "hooks": {}}',
])('adding and removing gives back %j', expectRoundTrip);

test('adding and removing gives back any layout', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n', '\n\t', '\n    ', ' /* c, */ ', ' // c \n', '\n\n');
  const shapes = fc.constantFrom(
    '{ }',
    '{ "a" : 1 }',
    '{ "hooks" : { } , "b" : [ ] }',
    '{ "a" : { } , "hooks" : { "Stop" : [ ] , "Other" : [ ] } }',
    '{ "hooks" : { "Stop" : [ { "hooks" : [ ] } , { } ] } }',
  );
  fc.assert(
    fc.property(shapes, fc.infiniteStream(gap), (shape, gaps) => {
      expectRoundTrip(` ${shape} `.replaceAll(' ', () => gaps.next().value));
    }),
    { numRuns: 150 },
  );
});

test("new lines follow the file's indentation and line ends", () => {
  const text = '{\r\n\t"a": [1,2] // mine\r\n}';
  expect(edit(text, { Stop: [{ hooks: [] }] }).result()).toBe(
    '{\r\n\t"a": [1,2], // mine\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{\r\n\t\t\t\t"hooks": []\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}',
  );
});

test('what the user added since stays', () => {
  const added = edit(undefined, WANTED);
  const edited = added.result().replace(/\n}\n$/, ',\n  // mine\n  "model": "x"\n}\n');
  expect(edit(edited, {}, added.undoNotes).result()).toBe('{\n  // mine\n  "model": "x"\n}\n');
});

test('a comment just above our entry does not swallow what follows it', () => {
  const text = `{"hooks":{"Stop":[ // note\n${JSON.stringify(group(OURS))},${THEIRS}]}}`;
  expect(edit(text, {}).result()).toBe(`{"hooks":{"Stop":[ // note\n${THEIRS}]}}`);
});

test('an old entry is updated in its place, and those of events that we no longer use go', () => {
  const old = group('/old/bin/mac-pressure-hook --client claude');
  const text = JSON.stringify({ hooks: { Stop: [old, group('mine'), old], Gone: [old] } });
  expect(JSON.parse(edit(text, WANTED).result())).toEqual({ hooks: { Stop: [group(OURS), group('mine')] } });
});

test("our hook leaves a group that it shares with the user's", () => {
  const text = JSON.stringify({ hooks: { Stop: [{ hooks: [...group(OURS).hooks, ...group('mine').hooks] }] } });
  expect(JSON.parse(edit(text, {}).result())).toEqual({ hooks: { Stop: [group('mine')] } });
});

test.each(['mac-pressure --quiet', `log && ${OURS}`, `'/my/wrap' '/h/bin/mac-pressure-hook' --client claude`])(
  "%s is the user's",
  (command) => expect(edit(JSON.stringify({ hooks: { Stop: [group(command)] } }), {}).isChanged()).toBe(false),
);

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', 'settings.json:3:3: comma expected'],
  ['{\n  "a": 1,\n}', 'settings.json:3:1: property name expected'],
  ['{"a": ', 'settings.json:1:7: value expected'],
  ['[]', 'settings.json:1: the file must be a JSON object, not array'],
  ['{\n"hooks": []}', 'settings.json:2: hooks must be a JSON object, not array'],
  ['{"hooks":\n{"Stop": {}}}', 'settings.json:2: hooks.Stop must be a JSON array, not object'],
])('%j is refused', (text, message) => {
  expect(() => edit(text, WANTED)).toThrow(message);
});
