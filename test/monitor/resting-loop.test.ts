// The monitor's own loop on a still machine, by a pretend clock, and with no file events, as when inotify has run out.

import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { historyFiles } from '../../src/history/files.ts';
import { CURRENT } from '../../src/history/read-history.ts';
import { TraceRecorder } from '../../src/history/trace/trace-recorder.ts';
import { Monitor } from '../../src/monitor/monitor.ts';
import { Pipeline } from '../../src/monitor/pipeline.ts';
import { QueueStep } from '../../src/protect/queue/queue-step.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { memoryAt } from '../support/monitor.ts';
import { sandbox } from '../support/sandbox.ts';
import { MACHINE } from '../support/ticks.ts';

const machine = vi.hoisted(() => ({ readAt: [] as number[], stallSeconds: 0 }));

vi.mock('chokidar', () => ({
  watch() {
    const watcher = Object.assign(new EventEmitter(), { close: async () => {} });
    setTimeout(() => watcher.emit('ready'));
    return watcher;
  },
}));
vi.mock('../../src/monitor/unknown-on-death.ts', () => ({
  UnknownOnDeath: class {
    arm() {}
    disarm() {}
  },
}));
vi.mock('../../src/monitor/snapshot-source.ts', async (original) => ({
  ...(await original<object>()),
  liveSource: () => ({
    kind: 'live',
    os: 'linux',
    async read() {
      const at = Date.now();
      machine.readAt.push(at);
      return [{ v: 1, at, host: MACHINE, memory: { ...memoryAt(20), stallSeconds: machine.stallSeconds } }];
    },
    readProcesses: async () => [],
    close() {},
  }),
}));

const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

/** Returns just after a refresh of the verdict, when the longest rest lies ahead. */
async function stillMonitor(ownRule?: string) {
  const { home } = sandbox();
  writeAtomically(home.config, 'notify:\n  enabled: false\n');
  if (ownRule) writeAtomically(join(home.rules, 'mine.conf'), ownRule);
  Object.assign(machine, { readAt: [], stallSeconds: 0 });
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date', 'performance'] });
  const stopper = new AbortController();
  const running = new Monitor({ home, choice: 'builtin', log() {}, stop: stopper.signal }).run();
  const stop = async () => {
    stopper.abort();
    await pass(1);
    await running;
  };
  onTestFinished(async () => {
    await stop();
    vi.useRealTimers();
    vi.restoreAllMocks();
  });
  await vi.waitUntil(() => machine.readAt.length > 0, { timeout: 20_000, interval: 5 });
  await pass(70_000);
  const verdict = () => readVerdict(home.verdict);
  while (Date.now() - verdict().at > 100) await pass(100);
  return { home, verdict, stop };
}

test('with the shipped rules it rests', async () => {
  const { verdict } = await stillMonitor();
  const turn = vi.spyOn(Pipeline.prototype, 'turn');
  await pass(16_000);
  expect([turn.mock.calls.length, verdict().light]).toEqual([2, 'GREEN']);
});

test("a person's own rule sees a move that is too small for the shipped ones", async () => {
  const { verdict } = await stillMonitor(
    'alarm: my_stall\non: mac_pressure.stall\nevery: 1s\ncalc: $memory\nwarn: $this > 2\n',
  );
  machine.stallSeconds = 0.08;
  await pass(2000);
  expect(verdict().light).toBe('YELLOW');
});

test.each([
  ['a stop', ({ stop }) => stop()],
  ['off', ({ home }) => writeAtomically(home.off, '')],
  ['a sleep', () => vi.setSystemTime(Date.now() + 60_000)],
])('%s during a rest loses no snapshot and no watched time', async (_, event) => {
  const traced = vi.spyOn(TraceRecorder.prototype, 'onQuietTick');
  const { home, stop } = await stillMonitor();
  await pass(6000);
  const watchedMs = machine.readAt.at(-1) - machine.readAt[0];
  await event({ home, stop });
  await pass(2000);
  await stop();
  expect(traced.mock.calls.map(([{ at }]) => at)).toEqual(machine.readAt);
  const { ms } = CURRENT.read(historyFiles(home, 'live').current).tally;
  expect(ms.GREEN + ms.UNKNOWN).toBe(watchedMs);
});

test('a switch and a snooze are taken up at the next tick', async () => {
  const { home, verdict } = await stillMonitor();
  writeAtomically(home.protectOn, '');
  await pass(2200);
  expect(verdict().protect).toEqual({ paused: [] });

  const turn = vi.spyOn(Pipeline.prototype, 'turn');
  writeAtomically(home.silences, '{}');
  await pass(2000);
  expect(turn).toHaveBeenCalled();
});

test("the queue hears of a command's lease at the next tick", async () => {
  const { home } = await stillMonitor();
  const onTick = vi.spyOn(QueueStep.prototype, 'onTick').mockReturnValue();
  writeAtomically(home.commandMarker, '');
  await pass(2000);
  expect(onTick).toHaveBeenCalled();
});
