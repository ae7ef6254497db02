// What the person has asked not to hear about: snoozed alerts, and kept processes.
// This only stores them. What a snooze covers is in verdict/snooze.ts.

import { existsSync } from 'node:fs';
import * as z from 'zod/mini';
import { soundEntries } from '../../core/lenient.ts';
import { listedProcessSchema, litSchema, type Silences, snoozeSchema } from '../../core/verdict.ts';
import { lifeOf } from '../../process/identity.ts';
import type { Home } from '../home.ts';
import { withLock } from '../lock.ts';
import { stateFile } from '../state-file.ts';

const LOCK_TIMEOUT_MS = 10_000;

const SILENCES = stateFile<Silences>(
  z.object({
    snoozed: soundEntries(z.extend(snoozeSchema, { light: z.catch(litSchema, 'YELLOW') })),
    kept: soundEntries(z.extend(listedProcessSchema, { identity: z.string() })),
  }),
);

/** Without the snoozes that have run out. A kept process may have exited since. */
export function readSilences(home: Home, now = Date.now()): Silences {
  // The monitor asks at every tick, and mostly there is no file. A read that fails costs far more than this look.
  const { snoozed = [], kept = [] } = (existsSync(home.silences) && SILENCES.read(home.silences)) || {};
  return { snoozed: snoozed.filter(({ until }) => until > now), kept };
}

/** Also forgets what has run out or exited. */
export function changeSilences(home: Home, change: (silences: Silences) => Silences): Promise<void> {
  return withLock(home.silencesLock, LOCK_TIMEOUT_MS, () => {
    const { snoozed, kept } = readSilences(home);
    const living = kept.filter(({ identity }) => lifeOf(`${identity}`) !== 'gone');
    SILENCES.write(home.silences, change({ snoozed, kept: living }));
  });
}
