// Ends disposable leftovers once they raise an alert, or memory is short.

import { elapsedMs } from '../core/cadence.ts';
import { firstFew } from '../core/lists.ts';
import { SECOND_MS } from '../core/units.ts';
import { activeReasons, type Leftover, type ListedProcess, type Reason } from '../core/verdict.ts';
import type { Tick } from '../history/recorder.ts';
import { endLines } from '../kill/end-lines.ts';
import { isInUse } from '../kill/in-use.ts';
import { type Look, lookAround } from '../kill/look.ts';
import { type Kernel, realKernel } from '../process/end/kernel.ts';
import { terminate, wasEnded } from '../process/end/terminate.ts';
import { memoryOf } from '../process/tree.ts';
import { scanProcesses } from '../sessions/one-off-scan.ts';
import { logTargets } from '../store/event-log.ts';
import { isAboutHeldMemory } from '../verdict/finders/memory/find.ts';
import type { Step, Surroundings } from './step.ts';

/** On RED, a worker that ignores TERM could use up what is left within the usual grace. */
const RED_GRACE_MS = SECOND_MS;
const NAMED_GROUPS = 3;
/** A look reads every process's pipes, so one that is in use is not asked about at each tick. */
const IN_USE_MS = 30 * SECOND_MS;

interface Due {
  leftovers: Leftover[];
  reason: Reason;
}

/** The verdict has left out snoozed alerts, and what is kept is never disposable. */
function findDue({ verdict, report, observation }: Tick): Due | undefined {
  const disposable = verdict.leftovers?.filter((leftover) => leftover.disposable) ?? [];
  if (disposable.length === 0) return undefined;
  const shortage = activeReasons(verdict, { resource: 'memory' }).find(({ alert }) =>
    report.alerts.some((one) => one.name === alert && isAboutHeldMemory(observation, one)),
  );
  if (shortage) return { leftovers: disposable, reason: shortage };
  const [busy] = activeReasons(verdict, { resource: 'cpu' });
  const blamed = verdict.culprits.filter(({ resource }) => resource === 'cpu').map(({ id }) => id);
  return busy && { leftovers: disposable.filter(({ id }) => blamed.includes(id)), reason: busy };
}

function describe({ leftovers, reason }: Due): string {
  const names = leftovers.map(({ text }) => text);
  return `${firstFew(names, NAMED_GROUPS)}. The cause: ${reason.text}`;
}

const detailsOf = ({ leftovers, reason }: Due, ended: number): Record<string, unknown> => ({
  alert: reason.alert,
  ids: leftovers.map(({ id }) => id),
  ended,
  freedBytes: memoryOf(leftovers),
});

export class Sweep implements Step {
  /** The ids of the groups that were logged while protect was off. */
  private loggedDry = new Set<string>();
  /** By id, when a group was last looked at, if it is being ended or was in use. */
  private readonly lookedAt = new Map<string, number>();

  constructor(
    private readonly surroundings: Pick<Surroundings, 'home' | 'isOn' | 'tell' | 'onFault'>,
    private readonly kernel: Kernel = realKernel,
    private readonly look = async (): Promise<Look> => lookAround(await scanProcesses(surroundings.home)),
  ) {}

  onTick(tick: Tick): void {
    const due = findDue(tick);
    if (!due) return;
    if (this.surroundings.isOn()) this.sweep(due, tick.verdict.at).catch(this.surroundings.onFault);
    else this.logDry(due, tick.verdict.leftovers ?? []);
  }

  private logDry({ leftovers, reason }: Due, listed: Leftover[]): void {
    this.loggedDry = new Set(listed.map(({ id }) => id).filter((id) => this.loggedDry.has(id)));
    for (const leftover of leftovers.filter(({ id }) => !this.loggedDry.has(id))) {
      this.loggedDry.add(leftover.id);
      const one = { leftovers: [leftover], reason };
      const details = detailsOf(one, leftover.processes.length);
      this.surroundings.tell({ type: 'swept', text: `Would have ended ${describe(one)}`, isDry: true, details });
    }
  }

  private async sweep({ leftovers, reason }: Due, at: number): Promise<void> {
    const { lookedAt } = this;
    for (const [id, then] of lookedAt) if (elapsedMs(then, at) >= IN_USE_MS) lookedAt.delete(id);
    const due = leftovers.filter(({ id }) => !lookedAt.has(id));
    if (due.length === 0) return;
    for (const { id } of due) lookedAt.set(id, at);
    const look = await this.look();
    // A look can take seconds on a full machine, and the person may keep a process or switch protect off meanwhile.
    const isProtected = ({ pid }: ListedProcess): boolean => look.protectedPids.has(pid);
    const unused = due.filter(({ processes }) => !processes.some(isProtected) && !isInUse(look, processes));
    if (this.surroundings.isOn()) await this.end({ leftovers: unused, reason }, look);
    for (const { id } of unused) lookedAt.delete(id);
  }

  private async end({ leftovers, reason }: Due, look: Look): Promise<void> {
    const { kernel } = this;
    const targets = leftovers.flatMap(({ processes }) => processes);
    if (targets.length === 0) return;
    logTargets(this.surroundings.home, targets);
    const endings =
      reason.light === 'RED'
        ? await terminate(targets, { kernel, graceMs: RED_GRACE_MS })
        : await endLines(targets, [], look, { kernel });

    const ended = new Set<ListedProcess>(endings.flatMap(({ target, outcome }) => (wasEnded(outcome) ? target : [])));
    if (ended.size === 0) return;
    const swept = { leftovers: leftovers.filter(({ processes }) => processes.some((one) => ended.has(one))), reason };
    this.surroundings.tell({
      type: 'swept',
      text: `Ended ${describe(swept)}`,
      details: detailsOf(swept, ended.size),
      notice: { title: 'leftovers were ended', urgency: 'passing' },
    });
  }
}
