// Which processes are which lease's: those that its session starts next.

import { elapsedMs } from '../../core/cadence.ts';
import { tryLook } from '../../core/errors.ts';
import { isClientsServer } from '../../core/kinds.ts';
import { groupBy } from '../../core/lists.ts';
import { isSameSession } from '../../core/session.ts';
import { SECOND_MS } from '../../core/units.ts';
import { startedBefore } from '../../process/facts.ts';
import { processTable } from '../../process/table.ts';
import type { TreeUsage } from '../../process/types.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { type AgentCommand, bytesOf, findCommands, idOf } from '../commands.ts';
import type { Followed } from './followed.ts';

/** A client that is itself a shell starts the parts of one line side by side, within this. */
const TOGETHER_MS = 3 * SECOND_MS;

const usageOf = (processes: WatchedProcess[]): TreeUsage =>
  processTable.readUsage(processTable.read(processes.map(({ reading }) => reading.pid)), false);

/**
 * A command's bytes also count what it started and protect may not touch, such as an agent, a browser or a VM. One that
 * is followed is measured as `run` measures a job, since the two learn the same peaks.
 */
export function findWholeCommands(processes: WatchedProcess[], followed: Followed[]): AgentCommand[] {
  const commands = findCommands(processes);
  const byMember = new Map(commands.flatMap((command) => command.members.map((member) => [member, command])));
  const commandAbove = (watched: WatchedProcess): AgentCommand | undefined =>
    withAncestors(watched)
      .map((above) => byMember.get(above))
      .find(Boolean);
  const owned = processes.filter(({ session }) => session);
  for (const [command, whole] of groupBy(owned, commandAbove)) {
    if (!command) continue;
    const usage = followed.some((one) => one.has(command)) ? tryLook(() => usageOf(whole)) : undefined;
    command.bytes = usage?.bytes ?? bytesOf(whole);
  }
  return commands;
}

function ownerOfNew({ session, key }: AgentCommand, followed: Followed[], now: number): Followed | undefined {
  const possible = followed.filter(
    ({ lease: { command } }) => isSameSession(command.session, session) && startedBefore(command.hook, key),
  );
  const empty = possible.filter(({ commands }) => commands.length === 0);
  // A call that has returned can only have left something in the background.
  const open = empty.filter(({ lease }) => !lease.command.outcome);
  if (open.length > 1) for (const one of open) one.isUnsure = true;
  const isStarting = ({ lease }: Followed): boolean => !lease.command.tops || elapsedMs(lease.since, now) < TOGETHER_MS;
  return open[0] ?? empty[0] ?? possible.findLast(isStarting);
}

/** With the session, since a process that is caught in the middle of an exec shows its conversation only later. */
const sightingsOf = ({ members, session }: AgentCommand): string[] =>
  members.map((member) => `${idOf(member)} ${session.pid} ${session.thread}`);

/** Hands out each command when it is first seen. It does not go by start times, which shift when the clock is set. */
export class Binder {
  private seen = new Set<string>();

  /** Sets the `commands` of each, which come oldest first. `hooks` are those that ask for leases, and are no commands. */
  bind(followed: Followed[], commands: AgentCommand[], hooks: string[], now: number): void {
    const isWork = ({ members, top }: AgentCommand): boolean =>
      !isClientsServer(top.reading) && !members.some((member) => hooks.includes(idOf(member)));
    const work = commands.filter(isWork).sort((a, b) => a.top.reading.startedAt - b.top.reading.startedAt);
    for (const one of followed) one.commands = work.filter((command) => one.has(command));
    const isNew = (command: AgentCommand): boolean =>
      !followed.some((one) => one.has(command)) && !sightingsOf(command).some((sighting) => this.seen.has(sighting));
    for (const command of work.filter(isNew)) ownerOfNew(command, followed, now)?.commands.push(command);
    this.seen = new Set(commands.flatMap(sightingsOf));
  }
}
