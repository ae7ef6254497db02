// The commands that agents have started, each with all that it has started in turn. Pure.
import { groupBy, sumOf } from '../core/lists.ts';
import type { SessionRef } from '../core/session.ts';
import { instanceIdOf } from '../process/facts.ts';
import { walkUp } from '../process/tree.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import { mayPause } from '../signals/who-may-end-what.ts';

export interface AgentCommand {
  /** The same for as long as its first process lives. */
  key: string;
  /** Its first process, which is mostly the shell that the client started. */
  top: WatchedProcess;
  /** Parents first. What is protected is left out, as are the commands of an agent that this one started. */
  members: WatchedProcess[];
  /** A plain sum, in which forks count their shared pages each. `readUsage` costs too much for every command at every look. */
  bytes: number;
  /** The nearest session above it, living or ended, as that session's hooks name it. */
  session: SessionRef;
}

export const idOf = ({ reading }: WatchedProcess): string => instanceIdOf(reading.identity) || String(reading.pid);

export const bytesOf = (processes: Iterable<WatchedProcess>): number =>
  sumOf(processes, ({ reading }) => reading.memoryBytes);

const parentInCommand = ({ parent, reading }: WatchedProcess): WatchedProcess | undefined =>
  parent && mayPause(parent) && parent.reading.owner === reading.owner ? parent : undefined;

export function findCommands(processes: WatchedProcess[]): AgentCommand[] {
  const lines = processes.filter(mayPause).map((watched) => walkUp(watched, parentInCommand));
  lines.sort((a, b) => a.length - b.length);
  return Array.from(
    groupBy(lines, (line) => line.at(-1) as WatchedProcess),
    ([top, ofCommand]) => {
      const { owner = 0, thread } = top.reading;
      const members = ofCommand.map(([member]) => member as WatchedProcess);
      const bytes = bytesOf(members);
      return { key: idOf(top), top, members, bytes, session: { pid: owner, thread } };
    },
  );
}
