import { existsSync } from 'node:fs';
import type { ListedProcess, Silences } from '../core/verdict.ts';
import { lifeOf } from '../process/identity.ts';
import { tryReadJson, writeAtomically } from './files.ts';
import type { Home } from './home.ts';
import { withLock } from './lock.ts';

type Snooze = Silences['snoozed'][number];

const LOCK_TIMEOUT_MS = 10_000;

function entriesOf<T>(list: unknown, isWhole: (entry: T) => boolean): T[] {
  return Array.isArray(list) ? list.filter((entry) => entry && isWhole(entry)) : [];
}

/** Without the snoozes that have run out. A kept process may have exited since. */
export function readSilences(home: Home, now = Date.now()): Silences {
  const path = home.silences;
  // The monitor asks at every tick, and a failed read costs an exception.
  const stored = Object(existsSync(path) && tryReadJson(path));
  return {
    snoozed: entriesOf<Snooze>(stored.snoozed, ({ alert, until }) => isText(alert) && until > now).map(
      ({ alert, until, light }) => ({ alert, until, light: light === 'RED' ? light : 'YELLOW' }),
    ),
    kept: entriesOf(stored.kept, ({ pid, name, identity }) => pid > 0 && [name, identity].every(isText)),
  };
}

const isText = (value: unknown): boolean => typeof value === 'string';

/** Also forgets what has run out or exited. */
export function changeSilences(home: Home, change: (silences: Silences) => Silences): Promise<void> {
  return withLock(home.silencesLock, LOCK_TIMEOUT_MS, () => {
    const { snoozed, kept } = readSilences(home);
    const current = { snoozed, kept: kept.filter(({ identity }) => lifeOf(`${identity}`) !== 'gone') };
    writeAtomically(home.silences, `${JSON.stringify({ v: 1, ...change(current) })}\n`);
  });
}

/** An identity ends with its executable, which is left out here: a process stays kept through `exec`. */
const instanceIdOf = (identity = ''): string => identity.slice(0, identity.lastIndexOf('-'));

export function isKept(kept: ListedProcess[], { pid, identity }: { pid: number; identity?: string }): boolean {
  return kept.some((entry) => entry.pid === pid && instanceIdOf(entry.identity) === instanceIdOf(identity));
}
