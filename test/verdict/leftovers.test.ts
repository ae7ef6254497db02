import { expect, test } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { newsIn } from '../../src/core/verdict.ts';
import { Signals } from '../../src/signals/signals.ts';
import { Judge } from '../../src/verdict/judge.ts';
import { agent, child, observe, several } from '../support/snapshots.ts';
import { RAM, SHOP, verdictFor } from './blame.ts';

const VITE = { pid: 10, owner: 5, kind: 'server', tool: 'vite', gib: 2, listensOn: [5173, 5173] };
const WORKERS = several(2, 20, { owner: 5, kind: 'test', tool: 'vitest', gib: 0.5, cores: 0.5, listensOn: [] });
const pidsOf = (processes) =>
  verdictFor({ processes }, []).leftovers.map((left) => left.processes.map(({ pid }) => pid));

test('on GREEN, all that an ended session left is listed, and is no news', () => {
  const processes = [agent(5, { diesAt: 15 }), VITE, ...WORKERS, agent(6), child(30, 6), { pid: 40 }];
  const verdict = verdictFor({ processes, sessions: (seconds) => (seconds < 15 ? SHOP : []) }, []);
  expect([verdict.light, newsIn(verdict)]).toEqual(['GREEN', []]);
  expect(verdict.leftovers).toMatchObject([
    { projects: ['shop'], memoryBytes: 2 * GiB, ports: [5173], disposable: false, fix: { killWithConsent: true } },
    { name: '2 vitest workers', cores: 1, ports: [], disposable: true, fix: { action: 'kill' } },
  ]);
});

test('what is not known is left out, and never empty', () => {
  expect(verdictFor({ processes: [] }, []).leftovers).toEqual([]);
  expect(verdictFor({ processes: null }, []).leftovers).toBeUndefined();
  expect(verdictFor({ processes: [{ ...VITE, listensOn: undefined }] }, []).leftovers[0].ports).toBeUndefined();
});

test('a wrapper is listed with its one wanted job, and never with what is disposable', () => {
  const shell = { pid: 8, owner: 5, kind: 'shell' };
  const npm = { pid: 9, ppid: 8, owner: 5, tool: 'npm' };
  expect(pidsOf([shell, npm, { ...VITE, ppid: 9 }])).toEqual([[8, 9, 10]]);
  expect(pidsOf([shell, { ...WORKERS[0], ppid: 8 }])).toEqual([[20], [8]]);
  expect(pidsOf([shell, { ...VITE, ppid: 8 }, { pid: 11, ppid: 8, owner: 5, gib: 1 }])).toEqual([[10], [11], [8]]);
});

test('ids last, however many there are and across a sleep, and are those of the culprits', () => {
  const processes = [VITE, ...WORKERS, ...Array.from({ length: 50 }, (_, n) => ({ pid: 100 + n, owner: 1000 + n }))];
  const judge = new Judge();
  const ids = ({ leftovers }) => leftovers.map(({ id }) => id);
  const first = ids(verdictFor({ processes }, [], { judge }));
  const lit = verdictFor({ processes }, [RAM], { judge, seconds: 600 });
  expect(new Set(first).size).toBe(52);
  expect(ids(lit)).toEqual(first);
  expect(lit.culprits.map(({ id }) => id).sort()).toEqual(first.slice(0, 2).sort());
});

test('what is kept is shown as kept, and offered to no kill', () => {
  const observation = observe(new Signals(), { processes: [WORKERS[0]], kept: [{ pid: 20 }] });
  const [left] = new Judge().judge(observation, { alerts: [] }, { source: 'live' }).leftovers;
  expect(left).toMatchObject({ kept: true, disposable: false });
  expect(left.fix).toEqual({ action: 'ask-person', text: expect.stringContaining('keep') });
});

test('those for which the list has no room are counted', () => {
  const processes = Array.from({ length: 503 }, (_, n) => ({ pid: 100 + n, owner: 1000 + n }));
  const { leftovers, leftoverCount } = verdictFor({ processes }, [], { seconds: 0 });
  expect([leftovers.length, leftoverCount]).toEqual([500, 503]);
});
