// What the agent and the person are told of a pause and an end. Pure.

import type { Moment } from '../../brake/moment.ts';
import { groupBy, largest } from '../../core/lists.ts';
import { formatBytes, formatClock } from '../../core/units.ts';
import { labelOf, makeGroup } from '../../signals/groups.ts';
import type { WatchedProcess } from '../../signals/observation.ts';
import { nameGroup, nameProcesses } from '../../verdict/wording.ts';
import type { AgentCommand } from '../commands.ts';
import { bytesOf } from '../commands.ts';
import type { Deed } from '../tell.ts';

/** The program that holds most. Nobody would know a command by the shell or the sandbox that it runs in. */
function namedMembers({ members }: AgentCommand): WatchedProcess[] {
  return largest(groupBy(members, labelOf).values(), bytesOf) ?? members;
}

/** Such as "vitest worker 4242 of agent session 4000 in shop (1.2 GiB)". */
export function nameCommand(command: AgentCommand): string {
  const { key, top, bytes } = command;
  return `${nameGroup(makeGroup(key, 'work', namedMembers(command)), top.reading.uid)} (${formatBytes(bytes)})`;
}

function noteOn(command: AgentCommand, { at }: Pick<Moment, 'at'>, verb: string, rest: string): Deed['note'] {
  const what = `${nameProcesses(namedMembers(command))}, ${formatBytes(command.bytes)}`;
  const text = `[mac-pressure ${formatClock(at)}] Protect ${verb} a command of this session (${what})${rest}`;
  return { session: command.session, text };
}

const cause = ({ leftBytes }: Moment): string =>
  `memory was about to run out (${formatBytes(leftBytes)} left), and it was still growing`;

const detailsOf = ({ members, bytes }: AgentCommand, { leftBytes }: Moment): Deed['details'] => ({
  pid: members[0]?.reading.pid,
  bytes,
  leftBytes,
});

export const pausedDeed = (command: AgentCommand, moment: Moment): Deed => ({
  type: 'paused',
  text: `Paused ${nameCommand(command)}: ${cause(moment)}`,
  details: detailsOf(command, moment),
  note: noteOn(
    command,
    moment,
    'paused',
    `: ${cause(moment)}. It goes on by itself as far as memory allows. If it was slow or timed out, that is why: your code did not fail.`,
  ),
  notice: { title: 'paused a command', urgency: 'passing' },
});

export const wouldPauseDeed = (command: AgentCommand, moment: Moment, isEndable: boolean): Deed => ({
  type: 'paused',
  isDry: true,
  text: `Would have paused ${nameCommand(command)}${isEndable ? ', and ended it unless it came to fit' : ''}: ${cause(moment)}`,
  details: detailsOf(command, moment),
});

export const resumedDeed = (command: AgentCommand, at: number, why: string): Deed => ({
  type: 'resumed',
  text: `Resumed ${nameCommand(command)}: ${why}`,
  note: noteOn(command, { at }, 'resumed', `: ${why}.`),
});

/** It names only the victims, since a server beside them, or an unknown program above them, lives on. */
export function endedDeed(command: AgentCommand, moment: Moment, victims: WatchedProcess[]): Deed {
  const ended = { ...command, members: victims, bytes: bytesOf(victims) };
  return {
    type: 'ended',
    text: `Ended ${nameCommand(ended)}: it did not fit in memory, and pausing it brought no room back`,
    details: { ...detailsOf(command, moment), bytes: ended.bytes },
    note: noteOn(
      ended,
      moment,
      'ended',
      `: it was still growing with ${formatBytes(moment.leftBytes)} of memory left, and pausing it brought no room back. ` +
        'Your code did not fail: it was cut short. Do not just run it again: ' +
        'look for a leak, use fewer workers or a narrower scope, or wait until the machine has more room.',
    ),
    notice: { title: 'ended a command', urgency: 'urgent' },
  };
}

export const leftPausedDeed = (command: AgentCommand, moment: Moment): Deed => ({
  type: 'left-paused',
  text:
    `${nameCommand(command)} stays paused: memory has run out, and ending it could lose work. ` +
    'It goes on once memory is freed. Run mac-pressure to see what can go',
  details: detailsOf(command, moment),
  note: noteOn(
    command,
    moment,
    'has left paused',
    ': memory has run out. It goes on once memory is freed. Do not start it again: end it if it leaks, or else tell the person.',
  ),
  notice: { title: 'a command stays paused, and needs you', urgency: 'urgent' },
});
