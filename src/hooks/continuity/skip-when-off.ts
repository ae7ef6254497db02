// Keeps continuity from costing anything while it is off. The shell entry cannot read YAML, so a copy is kept of a
// config that leaves continuity off, and the entry compares the two. File times would not do, since some shells compare
// whole seconds, and a config can be replaced by an older file.

import { readFileSync, rmSync } from 'node:fs';
import type { HookEvent } from '../../clients/hooks.ts';
import type { ConfigReading } from '../../store/config/load.ts';
import { tryList, tryReadText, tryStat, writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import type { HookCall } from '../call.ts';
import type { HookReply } from '../output.ts';

const THREAD_EVENTS: HookEvent[] = ['SessionStart', 'Stop', 'PostCompact', 'SessionEnd'];

/** The same test as the shell entry's. */
function isKnownToBeOff(home: Home): boolean {
  if (!tryStat(home.config)?.isFile()) return true;
  const copy = tryReadText(home.continuityOff);
  return copy !== undefined && copy === tryReadText(home.config);
}

/** An entry under `hosts` that mentions continuity could switch it on when the machine's name changes. */
const isOffUnderAnyName = ({ config, chosen }: ConfigReading): boolean =>
  !config.continuity.enabled && !/continuity/i.test(JSON.stringify(Object.values(chosen ?? {})));

async function renewCopy(home: Home): Promise<void> {
  const { readConfig } = await import('../../store/config/load.ts');
  const changedAt = tryStat(home.config)?.ctimeMs;
  const isOff = isOffUnderAnyName(await readConfig(home));
  try {
    const bytes = readFileSync(home.config);
    const isWhatWasJudged = tryStat(home.config)?.ctimeMs === changedAt;
    // A shell cannot compare lines that hold zero bytes, as those of UTF-16 do.
    if (isOff && isWhatWasJudged && !bytes.includes(0)) writeAtomically(home.continuityOff, bytes);
    else rmSync(home.continuityOff, { force: true });
  } catch {
    // Without the copy, the next hook only starts Node again.
  }
}

/** Passes the call on to the saved threads, if it can concern them. */
export async function continuityReply(call: HookCall, home: Home): Promise<HookReply> {
  if (!THREAD_EVENTS.includes(call.event)) return {};
  // The notice after `/clear`, and the thread of a session that was closed, do not depend on the setting.
  const isWantedAnyway =
    call.event === 'SessionStart' && (call.source === 'clear' || tryList(home.handovers).length > 0);
  if (!isKnownToBeOff(home)) await renewCopy(home);
  else if (!isWantedAnyway) return {};
  return (await import('./hook.ts')).continuityHook(call, home);
}
