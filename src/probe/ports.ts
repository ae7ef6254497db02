import { groupBy, largest } from '../core/lists.ts';
import type { PortsLimit } from '../core/snapshot.ts';
import type { PortUse } from '../process/types.ts';
import type { Census } from './platform.ts';

/** The ephemeral ports, both ends included. */
export type PortRange = [first: number, last: number];

export function toPortRange(first: number | undefined, last: number | undefined): PortRange | undefined {
  return first && last ? [Math.min(first, last), Math.max(first, last)] : undefined;
}

export const sizeOf = (range: PortRange | undefined): number | undefined => range && range[1] - range[0] + 1;

/** Several sockets may share a port. It then counts once, and for the first process that holds one of them. */
export function countPorts(uses: PortUse[], range: PortRange | undefined): Census {
  const byPid = new Map<number, number>();
  if (!range) return { byPid };
  const [first, last] = range;
  const taken = groupBy(
    uses.filter(({ port }) => port >= first && port <= last),
    ({ port }) => port,
  );
  const closed: PortUse[] = [];
  for (const sockets of taken.values()) {
    const pid = sockets.find((socket) => socket.pid)?.pid;
    if (pid) byPid.set(pid, (byPid.get(pid) ?? 0) + 1);
    else if (sockets.every(({ isClosed }) => isClosed)) closed.push(sockets[0] as PortUse);
  }
  const limit: PortsLimit = { used: taken.size, max: last - first + 1, closed: closed.length };
  const commonest = largest(groupBy(closed, ({ peerPort }) => peerPort).values(), ({ length }) => length) ?? [];
  if (commonest.length > closed.length / 2) limit.closedTo = commonest[0]?.peerPort;
  return { byPid, limit };
}
