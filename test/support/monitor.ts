// The real monitor in a sandbox, with rules that do not depend on this machine's load.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { processTable } from '../../src/process/table.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { installedPath } from '../../src/store/installation.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { needsProgram } from './needs.ts';
import { MACHINE } from './ticks.ts';
import { until } from './until.ts';

export const ENGINES = ['netdata', 'builtin'];

export function needsEngine(context, engine) {
  if (engine === 'netdata') needsProgram(context, 'netdata');
}

/** A rule that gives this light on any machine. */
export function ruleFor(light) {
  const bars = { GREEN: 'warn: $this < 0', YELLOW: 'warn: $this > 0', RED: 'crit: $this > 0' };
  const lines = ['alarm: mac_pressure_test', 'on: mac_pressure.ram', 'component: memory', 'calc: $used', 'every: 1s'];
  return [...lines, 'units: %', bars[light], 'info: RAM is in use. Fix: use less', ''].join('\n');
}

/** Switches the shipped rules off, and puts these in `test.conf`. */
export function useOnlyRules(folder, text) {
  for (const name of readdirSync(installedPath('health.d'))) writeAtomically(join(folder, name), '');
  writeAtomically(join(folder, 'test.conf'), text);
}

/** Waits for a published verdict that has this light, or that passes this test. */
export function verdictWhen(home, wanted, now = Date.now) {
  const read = () => readVerdict(home.verdict, now());
  const isWanted = typeof wanted === 'string' ? ({ light }) => light === wanted : wanted;
  return until(
    () => `${wanted}; the verdict is ${JSON.stringify(read()).slice(0, 2000)}`,
    () => [read()].find(isWanted),
    90_000,
  );
}

/** The built-in engine gives a light before Netdata does. */
export const litBy = (light, engine) => (verdict) => verdict.light === light && verdict.engine === engine;

/** Starts the monitor with one rule that gives `light`, and waits for that. */
export async function startMonitor(box, light, engine = 'builtin', options = {}) {
  useOnlyRules(box.home.rules, ruleFor(light));
  const monitor = box.start(['start', '--engine', engine], options);
  await verdictWhen(box.home, engine === 'auto' ? light : litBy(light, engine));
  return monitor;
}

/** Every light that a reader sees from now on. */
export function collectLights(home, now = Date.now) {
  const seen = new Set();
  const timer = setInterval(() => seen.add(readVerdict(home.verdict, now()).light), 20);
  onTestFinished(() => clearInterval(timer));
  return seen;
}

export function descendantsOf(pid, table = processTable.list()) {
  const children = table.filter(({ ppid, zombie }) => ppid === pid && !zombie);
  return children.flatMap((child) => [child, ...descendantsOf(child.pid, table)]);
}

export function memoryAt(usedPercent) {
  const usedBytes = Math.round(usedPercent * 0.16 * GiB);
  return { usedBytes, availableBytes: 16 * GiB - usedBytes };
}

/** Takes `[seconds, sections]` for each snapshot of a 16 GiB machine. Returns the file's path. */
export function writeTrace(box, snapshots) {
  const path = join(box.userHome, 'trace.jsonl');
  const line = ([seconds, sections]) => JSON.stringify({ v: 1, at: 1e12 + seconds * 1000, host: MACHINE, ...sections });
  writeFileSync(path, `${snapshots.map(line).join('\n')}\n`);
  return path;
}
