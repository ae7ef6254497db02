// Which processes are which lease's: those that its session starts next. Pure.
import type { CommandLease } from '../../admission/lease.ts';
import { isSameSession } from '../../core/session.ts';
import { SECOND_MS } from '../../core/units.ts';
import { startedBefore } from '../../process/facts.ts';
import { type WatchedProcess, withAncestors } from '../../signals/observation.ts';
import { type AgentCommand, findCommands } from '../commands.ts';
import { type Followed, idOf } from './followed.ts';

/** A Mac gives a process's start in whole seconds. */
const START_SLACK_MS = 1.5 * SECOND_MS;
/** A client that is itself a shell starts the parts of one line side by side, within this. */
const TOGETHER_MS = 3 * SECOND_MS;

/** A command's bytes also count what it started and protect may not touch, such as an agent, a browser or a VM. */
export function findWholeCommands(processes: WatchedProcess[]): AgentCommand[] {
  const commands = findCommands(processes);
  const byMember = new Map(commands.flatMap((command) => command.members.map((member) => [member, command])));
  for (const watched of processes.filter((one) => one.session && !byMember.has(one))) {
    const command = withAncestors(watched)
      .map((above) => byMember.get(above))
      .find(Boolean);
    if (command) command.bytes += watched.reading.memoryBytes;
  }
  return commands;
}

const mayBeOf = ({ since, command }: CommandLease, { session, key, top }: AgentCommand): boolean =>
  isSameSession(command.session, session) &&
  startedBefore(command.hook, key) &&
  top.reading.startedAt >= since - START_SLACK_MS;

function ownerOfNew(command: AgentCommand, followed: Followed[]): Followed | undefined {
  const possible = followed.filter(({ lease }) => mayBeOf(lease, command));
  const { startedAt } = command.top.reading;
  // What already ran beside a lease's processes is not their successor.
  const empty = possible.filter(
    ({ commands, lastSeenAt }) => commands.length === 0 && startedAt >= lastSeenAt - START_SLACK_MS,
  );
  // A call that has returned can only have left something in the background.
  const open = empty.filter(({ lease }) => !lease.command.outcome);
  if (open.length > 1) for (const one of open) one.isUnsure = true;
  const isTogether = ({ lease }: Followed): boolean => startedAt < lease.since + TOGETHER_MS;
  return open[0] ?? empty[0] ?? possible.findLast(isTogether);
}

/** Sets the `commands` of each, which come oldest first. `hooks` are those that ask for leases, and are no commands. */
export function bindCommands(followed: Followed[], commands: AgentCommand[], hooks: string[]): void {
  const isWork = ({ members, top }: AgentCommand): boolean =>
    top.reading.kind !== 'mcp' && !members.some((member) => hooks.includes(idOf(member)));
  const work = commands.filter(isWork).sort((a, b) => a.top.reading.startedAt - b.top.reading.startedAt);
  for (const one of followed) one.commands = work.filter((command) => one.has(command));
  for (const command of work) {
    if (!followed.some((one) => one.has(command))) ownerOfNew(command, followed)?.commands.push(command);
  }
}
