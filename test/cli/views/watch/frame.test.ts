import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PretendMachine } from '../../../../src/cli/views/demo/machine.ts';
import { widthOf } from '../../../../src/cli/views/fit-text.ts';
import { painter } from '../../../../src/cli/views/paint.ts';
import { formatFigure, sparkline } from '../../../../src/cli/views/watch/figures.ts';
import { drawFrame } from '../../../../src/cli/views/watch/frame.ts';
import { plainLines } from '../../../../src/cli/views/watch/plain-lines.ts';
import { signalsOf } from '../../../../src/cli/views/watch/signals.ts';
import { GiB, HOUR_MS } from '../../../../src/core/units.ts';
import { replaySnapshots } from '../../../../src/monitor/replay.ts';
import { loadOverShipped } from '../../../../src/rules/parser/load.ts';
import { culpritWith } from '../../../support/lit-verdicts.ts';
import { parseRules } from '../../../support/rules.ts';
import { START } from '../../../support/ticks.ts';

const rules = loadOverShipped();

async function firstRed() {
  const machine = new PretendMachine(START);
  machine.startTests();
  machine.abandonTests();
  for await (const { verdict, report } of replaySnapshots(machine.snapshots(), rules)) {
    if (verdict.light !== 'RED') continue;
    const alerts = report.alerts
      .filter(({ isFeeder }) => !isFeeder)
      .map((alert) => ({ ...alert, values: [alert.value] }));
    return { red: verdict, status: { os: 'linux', alerts, charts: { 'mac_pressure.cpu': { busy: [10, 42] } } } };
  }
}
const { red, status } = await firstRed();

function stateWith({ sessions = 2, queued = 1, verdict = red } = {}) {
  const branches = [
    { label: 'vitest', count: 4, bytes: 2 * GiB },
    { label: 'tsc', count: 1, bytes: GiB },
  ];
  const session = { client: 'claude', project: 'blog', bytes: 4 * GiB, cores: 1.5, growthBytesPerHour: GiB, branches };
  const entry = { kind: 'job', state: 'waiting', label: 'cargo', expectedBytes: GiB, heldBytes: 0, waitingFor: 'RED' };
  return {
    now: START,
    verdict,
    signals: signalsOf(status, rules, verdict),
    sessions: Array.from({ length: sessions }, (_, n) => ({
      ...session,
      pid: 100 + n,
      lastActiveAt: START - 2 * HOUR_MS,
    })),
    queue: Array.from({ length: queued }, () => ({ ...entry, since: START - 5000 })),
  };
}

const screenOf = (state, width, height) => drawFrame(state, height, { width, paint: painter(false) }).join('\n');

test('80x24 holds the light, the fix, the signals, the sessions with their trees, and the queue', () => {
  const screen = screenOf(stateWith(), 80, 24);
  expect(screen).toMatch(/^● RED/);
  expect(screen).toContain(`$ ${red.culprits[0].fix.command}`);
  expect(screen).toMatch(/■ memory_running_out \d+ s +█ <\d+/);
  expect(screen).toMatch(/ cpu +42% +▁▄ >85%/);
  expect(screen).toMatch(/Claude Code 100 \(blog\) +4.0 GiB +150% CPU +\+1.0 GiB\/h +idle 2 h\n.*4 × vitest 2.0 GiB/);
  expect(screen).toMatch(/waiting +5 s +cargo, needs 1.0 GiB: RED/);
});

test('it fits any screen, however much there is to show, and always begins with the light', () => {
  const counts = fc.record({ sessions: fc.nat(30), queued: fc.nat(30), culprits: fc.nat(20) });
  fc.assert(
    fc.property(fc.integer({ min: 8, max: 200 }), fc.integer({ min: 1, max: 70 }), counts, (width, height, count) => {
      const verdict = { ...red, culprits: Array(count.culprits).fill(red.culprits[0]) };
      const frame = drawFrame(stateWith({ ...count, verdict }), height, { width, paint: painter(true) });
      expect(frame).toHaveLength(height);
      expect(Math.max(...frame.map(widthOf))).toBeLessThanOrEqual(width);
      expect(frame[0]).toContain('● RED');
    }),
  );
});

test('a project with a wide name keeps its columns in line', () => {
  const state = stateWith({ sessions: 3 });
  state.sessions[0].project = '商店🚀';
  state.sessions[1].project = '商店'.repeat(20);
  const rows = screenOf(state, 80, 40).match(/^ {2}Claude Code 10.*CPU/gm);
  expect(rows.map(widthOf)).toEqual(Array(3).fill(rows[2].length));
});

test('what does not fit is counted, and lit signals and the fix go last', () => {
  const screen = screenOf(stateWith({ sessions: 20 }), 44, 12);
  expect(screen).toMatch(/Sessions 20 open, 80.0 GiB, \d+ not shown/);
  expect(screen).toMatch(/■ memory_run/);
  expect(screenOf(stateWith(), 40, 4)).toContain('$ mac-pressure --kill');
});

test('outside text cannot move the cursor', () => {
  const text = 'a\x1b[2J\nb\u202e';
  const culprits = [culpritWith({ text, fix: { action: 'kill', text, command: text } })];
  const state = stateWith({ verdict: { ...red, culprits, notices: [text], blind: [text] } });
  state.sessions[0] = { ...state.sessions[0], project: text, branches: [{ label: text, count: 1, bytes: 1 }] };
  expect(drawFrame(state, 60, { width: 100, paint: painter(false) }).join('')).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test('every shipped signal has a bar, and one row however many charts it has', () => {
  const signals = signalsOf(status, rules, red);
  expect(signals.filter(({ bars }) => bars.length === 0)).toEqual([]);
  expect(signals.filter(({ name }) => name === 'runaway')).toHaveLength(1);
});

test('a snoozed alert is marked, and lit only when it is worse than its snooze', () => {
  const screenWith = (light) => {
    const silenced = { snoozed: [{ alert: 'mac_pressure_memory_running_out', light }], kept: [] };
    return screenOf(stateWith({ verdict: { ...red, silenced } }), 100, 50);
  };
  expect(screenWith('RED')).toMatch(/^z memory_running_out/m);
  expect(screenWith('YELLOW')).toMatch(/^■ memory_running_out/m);
});

test.each([
  ['($this < 20) AND ($this < (0.03 * $total))', 500, '<15'],
  ['($this < 20) AND ($this < (0.03 * $total))', 4000, '<20'],
  ['(($this < 20) AND ($this < (0.03 * $total))) OR (($this < 5) AND ($this < (0.1 * $total)))', 30, '<3'],
  ['($this * 1024) < (2 * $mac_pressure.memory.total)', 500, '<8'],
])('a lit signal shows the bar that it has passed on this machine: %s, of %d', (warn, total, bar) => {
  const text = `alarm: mac_pressure_a\non: mac_pressure.disk\ncalc: $free\nevery: 2s\nwarn: ${warn}\ncrit: $this < 1`;
  const alerts = [{ name: 'mac_pressure_a', chart: 'mac_pressure.disk', status: 'WARNING', units: 'GiB', values: [2] }];
  const charts = { 'mac_pressure.disk': { total: [total] }, 'mac_pressure.memory': { total: [4096] } };
  const signals = signalsOf({ os: 'linux', alerts, charts }, parseRules({ a: text }), red);
  expect(screenOf({ ...stateWith(), signals }, 50, 40)).toMatch(new RegExp(`^▲ a +2 GiB .* ${bar}$`, 'm'));
});

test('memory comes first, in whatever case its rule spells it', () => {
  const rule = (name) => `alarm: ${name}_x\non: mac_pressure.ram\nevery: 2s\nwarn: $used > 1\ncomponent: ${name}\n`;
  const alertOf = (name) => ({
    name: `${name.toLowerCase()}_x`,
    chart: 'mac_pressure.ram',
    status: 'CLEAR',
    units: '',
    values: [0],
  });
  const status = { os: 'linux', alerts: ['cpu', 'Memory'].map(alertOf), charts: {} };
  const signals = signalsOf(status, parseRules({ a: rule('cpu') + rule('Memory') }), red);
  expect(signals.map(({ name }) => name.toLowerCase())).toEqual(['memory_x', 'cpu_x']);
});

test('in a history, taller is worse, a gap is blank, and squeezing keeps the peaks', () => {
  expect(sparkline({ values: [0, 50, null, 100, 500], bars: [{ side: '>', value: 100 }] }, 6)).toBe(' ▁▄ ██');
  expect(sparkline({ values: [1e6, 20, 10, 0], bars: [{ side: '<', value: 10 }] }, 4)).toBe('▁▄██');
  expect(sparkline({ values: [0, 0, 0, 9, 0, 0], bars: [] }, 3)).toBe('▁█▁');
});

test.each([
  [61.7, '% of RAM', '62%'],
  [1.54, 'MiB/s', '1.5 MiB/s'],
  [200, 'GiB free', '200 GiB'],
  [2, 'of 4', '2 of 4'],
  [600, 'seconds left', '10 min'],
  [1e7, 'seconds left', 'steady'],
  [null, '%', '-'],
])('%s %s reads %s', (value, units, text) => expect(formatFigure(value, units)).toBe(text));

test('a pipe gets the verdict when it changes, and the readings every 10 s', () => {
  const linesOf = plainLines();
  const at = (seconds, verdict) => linesOf({ ...stateWith({ verdict }), now: START + seconds * 1000 });
  expect(at(0, red)).toEqual([
    expect.stringMatching(/^\S+ RED ram \d+%;.*; 2 sessions; queue 0 admitted, 1 waiting$/),
    expect.stringContaining('--kill'),
  ]);
  expect([at(9, red), at(10, red), at(11, { ...red, change: 2 })].map((lines) => lines.length)).toEqual([0, 1, 2]);
});

test('leftovers get a line on GREEN, on the screen and in a pipe, unless they are kept', () => {
  const leftover = { ...culpritWith(), memoryBytes: GiB, ports: [5173] };
  const green = { ...red, light: 'GREEN', reasons: [], culprits: [], leftovers: [] };
  const stateOf = (...leftovers) => stateWith({ verdict: { ...green, leftovers } });
  const line = 'Ended sessions left 1 job (1.0 GiB, port 5173): mac-pressure leftovers';
  expect(screenOf(stateOf(leftover), 80, 24)).toContain(line);
  expect(screenOf(stateOf({ ...leftover, kept: true }), 80, 24)).not.toContain('Ended sessions');
  const linesOf = plainLines();
  linesOf(stateOf());
  expect(linesOf(stateOf(leftover)).join('\n')).toContain(line);
});
