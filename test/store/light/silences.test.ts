import { expect, test } from 'vitest';
import { readProcess } from '../../../src/process/identity.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { changeSilences, readSilences } from '../../../src/store/light/silences.ts';
import { sandbox, startProcess } from '../../support/sandbox.ts';

test.each(['', 'null', '{"v":1,"snoozed":3,"kept":[null,{"pid":4},"x"]}'])('%j silences nothing', (text) => {
  const { home } = sandbox();
  writeAtomically(home.silences, text);
  expect(readSilences(home)).toEqual({ snoozed: [], kept: [] });
});

test('a snooze that was stored without a colour covers YELLOW', () => {
  const { home } = sandbox();
  writeAtomically(home.silences, '{"v":1,"snoozed":[{"alert":"a","until":9}],"kept":[]}');
  expect(readSilences(home, 0).snoozed).toEqual([{ alert: 'a', until: 9, light: 'YELLOW' }]);
});

test('changes made at once are all kept, and a snooze runs out', async () => {
  const { home } = sandbox();
  const until = Date.now() + 3_600_000;
  const add = (alert) =>
    changeSilences(home, ({ snoozed, kept }) => ({ snoozed: [...snoozed, { alert, until }], kept }));
  await Promise.all(['a', 'b', 'c'].map(add));
  expect(readSilences(home, until - 1).snoozed).toHaveLength(3);
  expect(readSilences(home, until).snoozed).toEqual([]);
});

test('a kept process is forgotten once it has exited', async () => {
  const { home } = sandbox();
  const child = startProcess('sleep', ['60']);
  await changeSilences(home, ({ snoozed }) => ({ snoozed, kept: [readProcess(child.pid), readProcess(process.pid)] }));
  child.kill();
  await child.exited;
  await changeSilences(home, (silences) => silences);
  expect(readSilences(home).kept.map(({ pid }) => pid)).toEqual([process.pid]);
});
