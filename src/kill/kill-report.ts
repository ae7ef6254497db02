import { killCommand } from '../core/fix.ts';
import { nameVersion } from '../core/group-version.ts';
import { groupBy, sumOf } from '../core/lists.ts';
import { namesOf, SHOWN_PIDS } from '../core/process-names.ts';
import { printable } from '../core/safe-text.ts';
import { formatBytes, plural } from '../core/units.ts';
import { OUTCOME_TEXT, wasEnded } from '../process/end/terminate.ts';
import { GOES_ON } from './effects.ts';
import type { KilledGroup, KilledMember } from './kill-culprits.ts';

const TEXT = {
  ...OUTCOME_TEXT,
  kept: 'left alone: it was marked with mac-pressure keep',
  protected: 'left alone: it is an agent session. Use mac-pressure sessions close',
  joined: 'left alone: it joined the group later than that name was shown',
};

/** What `--kill --json` prints, and what the event log holds. */
interface KillReport {
  v: 1;
  dryRun: boolean;
  allGone: boolean;
  /** Processes that this kill ended, or would. */
  ended: number;
  /** Memory that they held. */
  freedBytes: number;
  culprits: {
    id: string;
    text: string;
    processes: Pick<KilledMember, 'pid' | 'name' | 'outcome'>[];
    /** The name that also reaches those that have `joined`. */
    latest?: string;
    cutShort?: KilledGroup['cutShort'];
    goingOn?: KilledGroup['goingOn'];
    atRisk?: KilledGroup['atRisk'];
  }[];
}

const isEnded = ({ outcome }: KilledMember): boolean => wasEnded(outcome) || outcome === 'would-end';

function freedBy({ culprit, members }: KilledGroup, heldBytes: Map<number, number>): number {
  const ended = members.filter(isEnded);
  // The verdict's figure counts swapped and compressed pages, but is only known for the group as a whole, or its excess.
  const isWhole =
    culprit.resource === 'memory' && ended.length === culprit.processes.length && !ended.some(({ excess }) => excess);
  if (isWhole && culprit.freesBytes !== undefined) return culprit.freesBytes;
  return sumOf(ended, ({ pid }) => heldBytes.get(pid) ?? 0);
}

/** `heldBytes`: each PID's memory just before the kill. */
export function reportKill(groups: KilledGroup[], heldBytes: Map<number, number>, dryRun: boolean): KillReport {
  const members = groups.flatMap((group) => group.members);
  return {
    v: 1,
    dryRun,
    allGone: members.every(({ isSettled }) => isSettled),
    ended: members.filter(isEnded).length,
    freedBytes: sumOf(groups, (group) => freedBy(group, heldBytes)),
    culprits: groups.map(({ culprit, members: listed, cutShort, goingOn, atRisk }) => ({
      id: culprit.id,
      text: culprit.text,
      latest: listed.some(({ outcome }) => outcome === 'joined') ? nameVersion(culprit) : undefined,
      processes: listed.map(({ pid, name, outcome }) => ({ pid, name, outcome })),
      cutShort: cutShort.length > 0 ? cutShort : undefined,
      goingOn: goingOn.length > 0 ? goingOn : undefined,
      atRisk: atRisk.length > 0 ? atRisk : undefined,
    })),
  };
}

export function summariseKill({ dryRun, ended, freedBytes, allGone }: KillReport): string {
  const count = plural(ended, 'process', 'processes');
  const freed = freedBytes > 0 ? ` and ${dryRun ? 'free' : 'freed'} about ${formatBytes(freedBytes)}` : '';
  const done = dryRun ? `Dry run: would end ${count}${freed}.` : `Ended ${count}${freed}.`;
  return allGone ? done : `${done} Not all that was asked for is gone.`;
}

const lineFor = (same: { name: string; pid: number }[], text: string): string =>
  `  ${namesOf(same, SHOWN_PIDS)}: ${text}`;

/** One line for each name and outcome, so that forty workers take one. */
function memberLines(processes: KillReport['culprits'][number]['processes']): string[] {
  const groups = groupBy(processes, ({ name, outcome }) => `${outcome} ${name}`);
  return Array.from(groups.values(), (same) => lineFor(same, TEXT[(same[0] as (typeof same)[number]).outcome]));
}

export function formatKill(report: KillReport): string {
  const fate = `of the same script or line, ${report.dryRun ? 'would be' : 'was'} told to cut that short. Check what its later steps were for`;
  const groups = report.culprits.flatMap(({ text, processes, latest, cutShort = [], goingOn = [], atRisk = [] }) => [
    printable(text),
    ...memberLines(processes),
    ...(latest ? [`  Only if the person agrees to those too: ${killCommand(printable(latest))} --confirmed`] : []),
    ...cutShort.map((one) => lineFor([one], fate)),
    ...goingOn.map((one) => lineFor([one], `left alone, and ${GOES_ON}`)),
    ...atRisk.map((one) => lineFor([one], 'not signalled, but may die with it')),
  ]);
  return [...groups, summariseKill(report)].join('\n');
}
