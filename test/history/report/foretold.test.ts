import { expect, test } from 'vitest';
import { totalsOf } from '../../../src/history/report/totals.ts';
import { emptyTally, TALLY_SPAN_MS } from '../../../src/history/tally.ts';

const RESOURCES = { leak: 'memory', ram: 'memory', twin: 'memory', disk: 'disk', vm: 'docker' };
const entry = (alert, more = {}) => ({ alert, litMs: TALLY_SPAN_MS, redMs: 0, recoveringMs: 0, raised: 1, ...more });
const red = (alert) => entry(alert, { redMs: 1000 });
const event = (type, span, more = {}) => ({ type, at: (span + 0.5) * TALLY_SPAN_MS, text: '', ...more });

/** `leak` is lit from the 10th quarter of an hour to the 21st. `others` are further entries, by their quarter. */
function noiseOfLeak({ others = {}, events = [], always = ['leak'] }) {
  const tallies = Array.from({ length: 40 }, (_, n) => ({
    ...emptyTally(n * TALLY_SPAN_MS),
    to: (n + 1) * TALLY_SPAN_MS,
    ms: { GREEN: TALLY_SPAN_MS, YELLOW: 0, RED: 0, UNKNOWN: 0 },
    alerts: [...(n >= 10 && n <= 21 ? always.map((alert) => entry(alert)) : []), ...(others[n] ? [others[n]] : [])],
  }));
  const { alerts } = totalsOf(tallies, 0, { events, resourceOf: (alert) => RESOURCES[alert] });
  return alerts.find(({ alert }) => alert === always[0]).noise;
}

test.each([
  ['its own RED', { others: { 22: red('leak') } }],
  ['a RED of its resource', { others: { 22: red('ram') } }],
  ['a RED of a rule that is gone', { others: { 15: red('gone') } }],
  ['a rare alert of its resource', { others: { 22: entry('ram') } }],
  ['an OOM kill', { events: [event('oom-kill', 22)] }],
  ['an OOM kill, for containers', { always: ['vm'], events: [event('oom-kill', 22)] }],
  ['a pause that protect would have made', { events: [event('paused', 15, { isDry: true })] }],
  ['a fix that was taken', { events: [event('kill', 15)] }],
])('an alert that was followed by %s is no noise', (_, history) => expect(noiseOfLeak(history)).toBeNull());

test.each([
  ['nothing', {}],
  ['a RED of another resource', { others: { 15: red('disk') } }],
  ['a RED hours later', { others: { 35: red('ram') } }],
  ['a RED hours before', { others: { 2: red('ram') } }],
  ['an alert that is as noisy', { always: ['leak', 'twin'] }],
  ['an OOM kill hours later', { events: [event('oom-kill', 35)] }],
  ['warnings, and a sweep that was not made', { events: [event('warned', 15), event('swept', 15, { isDry: true })] }],
])('beside %s, it is noise', (_, history) => expect(noiseOfLeak(history)).toBe('lit-too-long'));
