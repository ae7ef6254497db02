import { expect, test, vi } from 'vitest';
import { listingText } from '../../src/cli/views/sessions.ts';
import { sessionPanel } from '../../src/cli/views/watch/list-panels.ts';
import { GiB } from '../../src/core/units.ts';
import { ownUid } from '../../src/process/facts.ts';
import { listSessions } from '../../src/sessions/list.ts';
import { treeWalker } from '../../src/sessions/members.ts';
import { scanOrRefuse } from '../../src/sessions/one-off-scan.ts';
import { sessionUsage } from '../../src/sessions/usage.ts';
import { Signals } from '../../src/signals/signals.ts';
import { sandbox } from '../support/sandbox.ts';
import { agent, child, observe, T0 } from '../support/snapshots.ts';
import { scanWith } from './builders.ts';

vi.mock('../../src/sessions/one-off-scan.ts');

test("a session's usage is that of its whole tree", () => {
  const processes = [
    agent(5, { gib: 1 }),
    agent(6, { owner: 5, gib: 1 }),
    child(10, 6, { gib: (s) => s / 1800 }),
    { pid: 11, owner: 2 },
  ];
  const usage = sessionUsage(observe(new Signals(), { processes }, 900));
  expect(usage).toMatchObject([{ pid: 5, bytes: 2.5 * GiB, tree: [{ pid: 5 }, { pid: 6 }, { pid: 10 }] }]);
  expect(usage[0].growthBytesPerHour / GiB).toBeCloseTo(2);
});

test('an agent in a terminal that another session started has a growth figure of its own', () => {
  const terminal = { pid: 10, ppid: 5, kind: 'terminal' };
  const processes = [agent(5, { gib: 1 }), terminal, agent(11, { ppid: 10, gib: (s) => s / 1800 })];
  const inner = sessionUsage(observe(new Signals(), { processes }, 900)).find(({ pid }) => pid === 11);
  expect(inner.growthBytesPerHour / GiB).toBeCloseTo(2);
});

test.each([
  ['a command', '3.0 GiB', [child(10, 5, { gib: 2 })]],
  ['an orphan', '3.0 GiB', [child(10, 5, { ppid: 1, gib: 2 })]],
  ['a VM that it started, which nobody owns', '5.0 GiB', [{ pid: 10, ppid: 5, kind: 'vm', gib: 4 }]],
  ['a host', '1.0 GiB', [{ pid: 10, ppid: 5, kind: 'host', gib: 4 }]],
  [
    'an agent in a terminal that it started',
    '4.0 GiB',
    [{ pid: 10, ppid: 5, kind: 'terminal', gib: 1 }, agent(11, { ppid: 10, gib: 2 })],
  ],
])('`watch` and `sessions` print the same size and total for a session with %s', async (_, size, others) => {
  const processes = [agent(5, { gib: 1 }), ...others].map((one) => ({ ...one, uid: ownUid() }));
  const observation = observe(new Signals(), { processes });
  const readings = observation.processes.map(({ reading }) => reading);
  const details = readings.filter(({ kind }) => kind === 'agent').map(({ pid }) => ({ pid, client: 'claude' }));
  const scan = scanWith(readings, { details });
  vi.mocked(scanOrRefuse).mockResolvedValue({ ...scan, treeOf: treeWalker(scan) });
  const listed = await listingText((await listSessions(sandbox().home)).sessions, [], T0);

  const rows = sessionUsage(observation).map((usage) => ({ ...usage, branches: [] }));
  const watched = sessionPanel(rows, T0, { width: 80, paint: (_style, text) => text })(20).join('\n');
  for (const text of [listed, watched]) {
    expect(text).toMatch(new RegExp(` 5 .* ${size} `));
    expect(text).toContain(`, ${size}`);
  }
});
