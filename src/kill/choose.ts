// Which of the verdict's processes a `--kill` names.

import { faultText } from '../core/alert.ts';
import { refusal } from '../core/errors.ts';
import { parseExcess } from '../core/excess.ts';
import { isKill, stepWithCommand } from '../core/fix.ts';
import { parseVersion } from '../core/group-version.ts';
import { printable } from '../core/safe-text.ts';
import type { Culprit, ListedProcess, Verdict } from '../core/verdict.ts';
import { mayEnd, standingOf } from '../signals/who-may-end-what.ts';
import { OUTER_CULPRIT_PREFIX } from '../store/light/outer-verdict.ts';

/** The members of one culprit that were asked for. */
export interface Choice {
  culprit: Culprit;
  members: ListedProcess[];
  /** Those that joined after the version that was named. */
  newcomers: ListedProcess[];
}

function checkVerdict({ light, fault, source, leftovers }: Verdict): void {
  // A monitor that cannot measure memory may still see the processes.
  if (light === 'UNKNOWN' && !leftovers?.length)
    throw refusal(printable(`there is no fresh verdict: ${fault && faultText(fault)}`));
  if (source !== 'live') throw refusal("the verdict comes from a trace, so its PIDs are not this machine's.");
}

function findCulprit(culprits: Culprit[], target: string, pid: number | undefined): Culprit {
  const listing = culprits.filter(({ id, processes }) => id === target || processes.some((one) => one.pid === pid));
  const endable = listing.filter((one) => mayEnd(standingOf(one), 'person') !== 'no');
  const culprit = endable.find(({ fix }) => isKill(fix)) ?? endable[0];
  if (culprit && culprit.processes.length > 0) return culprit;

  const shown = printable(target, 40);
  if (listing[0]) throw refusal(`${shown} is not to be killed. Its fix is: ${printable(listing[0].fix.text)}`);
  if (target.startsWith(OUTER_CULPRIT_PREFIX)) throw refusal(`${shown} runs on the host, and can only be ended there.`);
  throw refusal(`the current verdict does not list ${shown}. Run mac-pressure to see what it lists.`);
}

/** Turns PIDs and culprit ids into listed processes. Throws a refusal if the verdict does not offer every one. */
export function chooseTargets(verdict: Verdict, targets: string[], isConfirmed = false): Choice[] {
  checkVerdict(verdict);
  const listed = [...verdict.culprits, ...(verdict.leftovers ?? [])];
  const choices = new Map<Culprit, Choice>();
  const taken = new Set<number>();
  for (const target of targets) {
    const pid = /^\d+$/.test(target) ? Number(target) : undefined;
    const excess = parseExcess(target);
    const { id, version } = parseVersion(target);
    const culprit = findCulprit(listed, excess?.id ?? id, pid);
    // An agent is not asked about its own. But a group whose fix has since become `wait` holds healthy work, and a
    // file's next writer may be any program.
    const isBound = (isConfirmed || culprit.fix.action === 'wait' || !!culprit.file) && !excess && pid === undefined;
    const named = culprit.processes.filter(excess?.reaches ?? ((member) => member.pid === (pid ?? member.pid)));
    if (named.length === 0) {
      const fix = printable(stepWithCommand(culprit.fix));
      throw refusal(`${printable(culprit.id)} has no excess now among the runs that were named. Its fix is: ${fix}`);
    }
    const choice = choices.get(culprit) ?? { culprit, members: [], newcomers: [] };
    choices.set(culprit, choice);
    for (const member of named) {
      if (taken.has(member.pid)) continue;
      if (isBound && (member.joinedIn ?? 1) > version) choice.newcomers.push(member);
      else {
        taken.add(member.pid);
        choice.members.push(member);
      }
    }
  }
  return [...choices.values()]
    .map((choice) => ({ ...choice, newcomers: [...new Set(choice.newcomers)].filter(({ pid }) => !taken.has(pid)) }))
    .filter(({ members, newcomers }) => members.length + newcomers.length > 0);
}
