import type { Command } from 'commander';
import { DOCTOR_COMMAND, type Fault, faultText } from '../../core/alert.ts';
import { tryLook } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { codeOfLight, type Leftover, type Verdict } from '../../core/verdict.ts';
import { livesOf } from '../../process/identity.ts';
import { findHome } from '../../store/home.ts';
import { withLeftovers } from '../../store/light/leftovers-file.ts';
import { readOwnVerdict } from '../../store/light/read-verdict.ts';
import { leftoversText } from '../views/leftovers.ts';

function whyUnknown({ fault, blind, leftoverCount }: Verdict): Fault {
  if (leftoverCount) return { cause: 'their list is missing or out of date', mend: DOCTOR_COMMAND };
  if (blind.includes('processes')) return { cause: 'the processes cannot be read', mend: DOCTOR_COMMAND };
  return fault ?? { cause: 'the monitor is of an older release', mend: 'mac-pressure install' };
}

/** The list is that of the last scan, which may be from before a kill. What cannot be looked at stays on it. */
function stillRunning(leftovers: Leftover[]): Leftover[] {
  const identities = leftovers.flatMap(({ processes }) => processes.flatMap(({ identity }) => identity ?? []));
  const lives = tryLook(() => livesOf(identities));
  const gone = new Set<string | undefined>(identities.filter((_, index) => lives?.[index] === 'gone'));
  return leftovers.filter(({ processes }) => !processes.every(({ identity }) => gone.has(identity)));
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const verdict = withLeftovers(home, readOwnVerdict(home));
  const { leftovers: scanned, leftoverCount = 0, source, at } = verdict;
  const unlisted = Math.max(0, leftoverCount - (scanned?.length ?? 0)) || undefined;
  const leftovers = scanned && source === 'live' ? stillRunning(scanned) : scanned;
  if (!leftovers) {
    const error = printable(`What ended sessions left is not known: ${faultText(whyUnknown(verdict))}`, 1000);
    // Null, so that a script does not take it for an empty list.
    console.log(json ? JSON.stringify({ v: 1, leftovers: null, error }) : error);
    process.exitCode = codeOfLight('UNKNOWN');
  } else if (json) {
    const aged = leftovers.map((leftover) => ({ ...leftover, ageMs: Math.round(at - leftover.startedAt) }));
    console.log(JSON.stringify({ v: 1, leftovers: aged, unlisted }));
  } else {
    console.log(await leftoversText(leftovers, at, unlisted));
    if (source === 'trace') console.log('This is from a trace, and not this machine.');
  }
}

export function define(command: Command): void {
  command.option('--json', 'for scripts').action(list);
}
