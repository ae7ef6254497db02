// Lets the shell entry skip Node while continuity is off, though it cannot read YAML: Node keeps a copy of a config
// that leaves continuity off, and the entry compares the two. File times would not do, since some shells compare whole
// seconds, and a config can be replaced by an older file.
import { readFileSync, rmSync } from 'node:fs';
import type { HookEvent } from '../clients/hooks.ts';
import { type ConfigReading, readConfig } from '../store/config/load.ts';
import { tryStat, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Those for which the shell entry looks at the copy. */
const THREAD_EVENTS: HookEvent[] = ['SessionStart', 'Stop', 'PostCompact', 'SessionEnd'];

/** An entry under `hosts` that mentions continuity could switch it on when the machine's name changes. */
const isOffUnderAnyName = ({ config, chosen }: ConfigReading): boolean =>
  !config.continuity.enabled && !/continuity/i.test(JSON.stringify(Object.values(chosen ?? {})));

/** Never rejects. Without the copy, the next hook only starts Node again. */
export async function noteContinuityOff(home: Home, event: HookEvent): Promise<void> {
  if (!THREAD_EVENTS.includes(event) || !tryStat(home.config)?.isFile()) return;
  try {
    const bytes = readFileSync(home.config);
    // A shell cannot compare lines that hold zero bytes, as those of UTF-16 do.
    if (!bytes.includes(0) && isOffUnderAnyName(await readConfig(home))) writeAtomically(home.continuityOff, bytes);
    else rmSync(home.continuityOff, { force: true });
  } catch {
    // The config cannot be read, or the home cannot be written.
  }
}
