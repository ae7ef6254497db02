// Builders for what the monitor hands to its recorders.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GiB } from '../../src/core/units.ts';
import { configSchema } from '../../src/store/config/schema.ts';
import { tempFolder, verdictWith } from './sandbox.ts';

export const START = Date.UTC(2026, 0, 5, 9);
export const HOST = { os: 'linux', cores: 4, ramBytes: 16 * GiB, uid: 1000 };

export function reasonWith(light, fields = {}) {
  return { alert: 'mac_pressure_ram', resource: 'memory', light, text: 'RAM is 93% full', ...fields };
}

export function culpritWith(action, fields = {}) {
  const fix = { action, text: 'end them', command: 'mac-pressure --kill c1a' };
  const processes = [{ pid: 7, startedAt: 1, name: 'node' }];
  return { id: 'c1a', resource: 'memory', text: '4 test workers: 9.8 GiB', fix, processes, ...fields };
}

/** The fields of a lit verdict with one reason and, unless `action` is null, one culprit. */
export function lit(light, action = 'kill', culprit = {}, reason = {}) {
  return { light, reasons: [reasonWith(light, reason)], culprits: action ? [culpritWith(action, culprit)] : [] };
}

export function tickAt(at, verdictFields = {}, sections = {}) {
  return { snapshot: { v: 1, at, host: HOST, ...sections }, verdict: verdictWith({ at, ...verdictFields }) };
}

/** Ticks every `everyMs` through `[ms, verdict fields]` phases. Returns the time of the tick that would come next. */
export function playPhases(onTick, phases, from = START, everyMs = 2000) {
  let at = from;
  for (const [ms, fields] of phases) for (const end = at + ms; at < end; at += everyMs) onTick(tickAt(at, fields));
  return at;
}

/** A notifier that writes each call's arguments to a file. */
export function fakeNotifier(name = 'notifier') {
  const folder = tempFolder();
  const path = join(folder, name);
  const log = join(folder, 'calls');
  writeFileSync(path, `#!/bin/sh\nprintf '%s\\1' "$(printf '%s\\2' "$@")" >> '${log}'\n`, { mode: 0o755 });
  const read = () => (existsSync(log) ? readFileSync(log, 'utf8') : '').split('\x01').slice(0, -1);
  const calls = () => read().map((call) => call.split('\x02').slice(0, -1));
  const config = configSchema.parse({ notify: { command: [path] } });
  return { folder, path, config, calls, titles: () => calls().map(([title]) => title) };
}

export function bytesUnder(folder) {
  const stats = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, name)));
  return stats.reduce((total, entry) => total + (entry.isFile() ? entry.size : 0), 0);
}
