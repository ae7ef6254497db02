import { expect, test } from 'vitest';
import { painter } from '../../../src/cli/views/paint.ts';
import { formatReport } from '../../../src/cli/views/report.ts';
import { protectSections } from '../../../src/cli/views/report-protect.ts';
import { DAY_MS, SECOND_MS } from '../../../src/core/units.ts';
import { summariseProtect } from '../../../src/history/report/protect.ts';
import { buildReport } from '../../../src/history/report/report.ts';
import { createTeller } from '../../../src/protect/tell.ts';
import { configSchema } from '../../../src/store/config/schema.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { sandbox } from '../../support/sandbox.ts';
import { START } from '../../support/ticks.ts';

const event = (seconds, type, more = {}) => ({ at: START + seconds * SECOND_MS, type, text: `${type}.`, ...more });
const summaryOf = (events, countsOomKills = true) => summariseProtect(events, START, { isOn: false, countsOomKills });
const textOf = (summary) => protectSections(summary, painter(false)).flat().join('\n');
const DRY = { isDry: true };

function reportAfter(deeds, { isOn = false, source = 'live' } = {}) {
  const { home } = sandbox();
  if (isOn) writeAtomically(home.protectOn, '');
  deeds.forEach(createTeller(home, () => configSchema.parse({})));
  const report = buildReport(home, source, DAY_MS, Date.now());
  return { report, text: formatReport(report, home, painter(false)) };
}

test('what it would have done is never counted or listed as done', () => {
  const { report, text } = reportAfter(
    [
      { type: 'paused', text: 'Would pause \x1b[2Jvitest.', ...DRY },
      { type: 'ended', text: 'Would end vitest.', ...DRY },
      { type: 'paused', text: 'Paused make.' },
      { type: 'held', text: 'Held make.' },
      { type: 'held', text: 'Held cargo.' },
    ],
    { isOn: true },
  );
  expect([report.eventCounts, report.latestEvents]).toEqual([{ paused: 1, held: 2 }, []]);
  expect([report.protect.done, report.protect.wouldHaveDone]).toEqual([
    { paused: 1, held: 2 },
    { paused: 1, ended: 1 },
  ]);
  expect(text).toContain('Protect (now on)\n  It held 2 commands, paused 1 command.');
  expect(text).toContain('While off, it would have paused 1 command, ended 1 command.');
  expect(text).toMatch(/\d {2}Paused make\..*\(not done\) Would pause {2}\[2Jvitest/s);
  expect(text).not.toContain('protect on');
});

test('dry deeds alone are shown, with the switch, but not in the report of played traces', () => {
  const deeds = [{ type: 'swept', text: 'Would sweep.', ...DRY }];
  expect(reportAfter(deeds).text).toMatch(/would have swept leftovers 1 time.*mac-pressure protect on/s);
  expect(reportAfter(deeds, { source: 'trace' }).report.protect).toBeNull();
});

test.each([
  ['a deed', [event(90, 'paused')], 'had acted 10 s before (paused)'],
  ['a dry deed', [event(70, 'ended', DRY)], 'was off, and would have acted 30 s before (ended)'],
  ['a deed, and then a dry one', [event(80, 'held'), event(90, 'paused', DRY)], 'had acted 20 s before (held)'],
  ['a deed just before the period', [event(-5, 'swept')], 'had acted 2 min before (swept)'],
  ['a deed long before', [event(-21, 'paused')], 'found nothing to do in the 2 min before'],
  ['a deed that came too late', [event(101, 'paused', DRY)], 'found nothing to do'],
  ['only a resumption', [event(90, 'resumed')], 'found nothing to do'],
])('an OOM kill with %s', (_, deeds, words) => {
  expect(textOf(summaryOf([...deeds, event(100, 'oom-kill')]))).toContain(`oom-kill.\n    Protect ${words}`);
});

test('kills are counted by what came before, and only within the period', () => {
  const summary = summaryOf([
    event(-9, 'paused'),
    event(-5, 'oom-kill'),
    event(1000, 'paused', DRY),
    ...[1005, 1005, 1009].map((second) => event(second, 'oom-kill')),
    event(2000, 'paused'),
    event(2005, 'oom-kill'),
    event(3000, 'oom-kill'),
  ]);
  expect(summary).toMatchObject({ done: { paused: 1 }, oomKills: { count: 5, afterDeed: 1, afterDryDeed: 3 } });
  expect(textOf(summary)).toContain(
    '5 kills: 3 that protect, while off, saw coming; 1 although protect had acted; 1 that protect did not see coming.',
  );
});

test('where OOM kills are not counted, it does not say that there were none', () => {
  expect(textOf(summaryOf([]))).toContain('None while the monitor watched.');
  expect(summaryOf([], false).oomKills).toBeNull();
  expect(textOf(summaryOf([], false))).toContain('Not known: only Linux');
});
