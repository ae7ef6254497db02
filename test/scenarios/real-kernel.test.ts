// Replays what the monitor recorded on a real kernel (docs/real-kernel.md) against today's rules.

import { createReadStream, readFileSync } from 'node:fs';
import { createGunzip } from 'node:zlib';
import { expect, test } from 'vitest';
import { readTrace } from '../../src/history/trace/read-trace.ts';
import { replaySnapshots } from '../../src/monitor/replay.ts';
import { loadOverShipped } from '../../src/rules/parser/load.ts';
import { installedPath } from '../../src/store/installation.ts';
import { lightOf } from '../bench/kernel/guest/light.cjs';
import { STORIES } from '../bench/kernel/guest/stories.cjs';
import { outcomeOf } from '../bench/kernel/outcome.mjs';

async function replay(name, conduct) {
  const path = installedPath('test/fixtures/traces', `${name}-${conduct}`);
  const lines = readFileSync(`${path}.events.jsonl`, 'utf8').trim().split('\n');
  const events = lines.map((line) => JSON.parse(line));
  const snapshots = readTrace(createReadStream(`${path}.jsonl.gz`).pipe(createGunzip()), name);
  const lights = [];
  for await (const { verdict } of replaySnapshots(snapshots, loadOverShipped())) {
    lights.push({ event: 'light', at: verdict.at, ...lightOf(verdict) });
  }
  return { events, lights, ...outcomeOf([...events, ...lights], STORIES[name]) };
}

/** From 10 s after the event. */
function lightsAfter(name, events, lights) {
  const { at } = events.find(({ event }) => event === name);
  return lights.filter((light) => light.at > at + 10_000);
}

test.each([
  ['leak', 120, 110],
  ['fan-out', 100, 95],
])(
  'an ignored %s is lit %i s and RED %i s before the OOM killer, with the right fix',
  async (name, litLeadSeconds, redLeadSeconds) => {
    const outcome = await replay(name, 'ignore');
    expect(outcome.litLeadSeconds).toBeGreaterThanOrEqual(litLeadSeconds);
    expect(outcome.redLeadSeconds).toBeGreaterThanOrEqual(redLeadSeconds);
    expect(outcome.isCulpritRight).toBe(true);
  },
);

test('no survivor is blamed once the OOM killer has taken the leak', async () => {
  const { events, lights } = await replay('leak', 'ignore');
  const after = lightsAfter('oom', events, lights);
  expect(new Set(after.map(({ light, action }) => `${light} ${action}`))).toEqual(new Set(['YELLOW undefined']));
});

test.each(['leak', 'fan-out'])('the fix for a %s is right, and turns the light GREEN', async (name) => {
  const { events, lights, isCulpritRight } = await replay(name, 'follow');
  expect(isCulpritRight).toBe(true);
  expect(new Set(lightsAfter('fixed', events, lights).map(({ light }) => light))).toEqual(new Set(['GREEN']));
});

test('bursts of tests and a file larger than RAM leave the light GREEN', async () => {
  const { lights } = await replay('bursts', 'ignore');
  expect(new Set(lights.map(({ light }) => light))).toEqual(new Set(['GREEN']));
});
