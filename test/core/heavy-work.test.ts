import { describe, expect, test } from 'vitest';
import { lightHold } from '../../src/admission/gate.ts';
import { decideSpawn } from '../../src/admission/guard/objections.ts';
import { formatVerdict } from '../../src/cli/views/verdict.ts';
import { forHeavyWork } from '../../src/core/heavy-work.ts';
import { ALL_MEANS } from '../../src/hooks/warning/means.ts';
import { digestOf, isNews } from '../../src/hooks/warning/news.ts';
import { warningText } from '../../src/hooks/warning/text.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { culpritWith, reasonWith } from '../support/lit-verdicts.ts';
import { sandbox, verdictWith } from '../support/sandbox.ts';

const raised = (name, resource, light = 'YELLOW', more = {}) =>
  reasonWith({ alert: `mac_pressure_${name}`, resource, light, ...more });
const fieldsOf = (...reasons) => ({ light: reasons.some(({ light }) => light === 'RED') ? 'RED' : 'YELLOW', reasons });
const verdictOf = (...reasons) => verdictWith({ at: 0, ...fieldsOf(...reasons) });
const say = (verdict, conduct) => warningText(verdict, { isAgent: true, conduct }, ALL_MEANS);
const spawn = (verdict, mode, workflowWidth) =>
  decideSpawn({ leases: [], now: 0 }, { verdict }, { mode, maxAgents: 9 }, { workflowWidth }).outcome;

const SPINNING = raised('runaway', 'cpu');
const NO_WATCHES = raised('watches', 'watches', 'RED');
const held = (name, seconds) => raised(name, 'memory', 'YELLOW', { recovering: true, clearsAt: seconds * 1000 });

describe.each([
  SPINNING,
  raised('stuck_work', 'cpu'),
  raised('leftover_cpu', 'cpu'),
  raised('unused_cpu', 'cpu'),
  raised('container_restart', 'docker'),
  raised('ports', 'ports', 'RED'),
  raised('ptys', 'ptys', 'RED'),
  NO_WATCHES,
])('$alert alone', (reason) => {
  const verdict = verdictOf(reason);

  test('is a shipped alert', () => expect(loadOverShipped().map(({ name }) => name)).toContain(reason.alert));

  test('stops no build and no subagent', () => {
    for (const conduct of ['interactive', 'autonomous'])
      expect(say(verdict, conduct)).toMatch(/builds and tests included\.$/);
    expect(formatVerdict(verdict)).toContain('other work may go on');
    expect(lightHold({ verdict })).toBeUndefined();
    expect([spawn(verdict, 'warn', 1), spawn(verdict, 'block', 4)]).toEqual(['silent', 'silent']);
  });
});

test.each([
  ['cpu', 'cpu'],
  ['docker_memory', 'docker'],
  ['open_files', 'files'],
  ['ram', 'memory'],
  ['a_rule_of_my_own', 'cpu'],
])('%s holds work back, at its own colour', (name, resource) => {
  const verdict = verdictOf(NO_WATCHES, raised(name, resource), SPINNING);
  expect(forHeavyWork(verdict).light).toBe('YELLOW');
  expect(say(verdict, 'interactive')).toMatch(/Start nothing that watches files\. Finish .* start nothing heavy/);
  expect(spawn(verdict, 'block', 4)).toBe('refuse');
  expect(lightHold({ verdict: verdictOf(NO_WATCHES, raised(name, resource, 'RED')) })?.cause).toBe('light');
});

test.each([
  [[], [], 0],
  [['--until', 'green'], [], 1],
  [[], [culpritWith({ fix: { action: 'wait', text: 'Wait' } })], 1],
])('beside a spinning process, wait %j with the culprits %j exits %i', async (flags, culprits, exitCode) => {
  const box = sandbox();
  box.publish({ ...fieldsOf(SPINNING), culprits });
  expect(await box.run(['wait', '--timeout', '0.1', ...flags])).toMatchObject({ exitCode });
});

test('the check says what to spare while a table is full', () => {
  expect(formatVerdict(verdictOf(NO_WATCHES))).toContain('other work may go on. Start nothing that watches files.');
});

describe('a recovery', () => {
  const recovering = verdictOf(held('ram', 50), held('swap_in', 240));

  test('gives the time of its longest hold, and lets work resume a step at a time', () => {
    for (const conduct of ['interactive', 'autonomous']) {
      expect(say(recovering, conduct)).toMatch(
        /clear in about 4 min if it stays calm\.\nWork may resume, one heavy step/,
      );
    }
    expect(formatVerdict(recovering)).toMatch(/resume a step at a time, .* clear in about 4 min/);
    expect([spawn(recovering, 'warn', 1), spawn(recovering, 'warn', 2)]).toEqual(['silent', 'warn']);
  });

  test('promises no time while something else keeps the light on', () => {
    const text = say(verdictOf(SPINNING, held('ram', 50)), 'interactive');
    expect(text).toContain('Work may resume');
    expect(text).not.toContain('will clear');
  });

  test('each easing is told after any tool call, though a spinning process keeps the light on', () => {
    const [warned, eased, freed] = [[raised('ram', 'memory')], [held('ram', 50)], []].map((memory) =>
      digestOf(verdictOf(SPINNING, ...memory)),
    );
    const news = (heard, current) => isNews(heard, current, 'ordinary');
    expect([news(warned, eased), news(eased, freed), news(warned, freed)]).toEqual([true, true, true]);
    expect([news(eased, eased), news(freed, freed), news(undefined, freed)]).toEqual([false, false, false]);
  });

  test('is told once, after any tool call, and a relapse is told again', () => {
    const [warned, told, later] = [verdictOf(reasonWith()), recovering, verdictOf(held('swap_in', 9))].map(digestOf);
    expect(isNews(warned, told, 'ordinary')).toBe(true);
    expect(isNews(undefined, told, 'ordinary')).toBe(false);
    expect(isNews(undefined, told, 'start')).toBe(true);
    for (const occasion of ['start', 'heavy', 'ordinary']) expect(isNews(told, later, occasion)).toBe(false);
    expect(isNews(told, warned, 'heavy')).toBe(true);
  });
});
