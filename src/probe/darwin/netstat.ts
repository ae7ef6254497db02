import { listPortHolders } from '../../process/darwin/lsof.ts';
import type { Mac } from '../../process/darwin/mac.ts';
import type { PortUse } from '../../process/types.ts';

const NETSTAT = '/usr/sbin/netstat';
const TIMEOUT_MS = 10_000;
/** A port follows the last dot of its address, and is `*` where there is none. */
const ROW = /^tcp\d+ +\d+ +\d+ +\S*\.(\d{1,5}) +\S*\.(\d{1,5}|\*) +(\w+)/gm;

/** `netstat` has every socket, closed ones and other users' included. `lsof` has who holds ours. */
export async function listPortUses(mac: Mac): Promise<PortUse[]> {
  const [text, held] = await Promise.all([
    mac.run(NETSTAT, ['-an', '-p', 'tcp'], TIMEOUT_MS),
    listPortHolders(mac).catch(() => []),
  ]);
  const all = Array.from(text.matchAll(ROW), ([, port, peerPort, state]) => ({
    port: Number(port),
    peerPort: Number(peerPort) || undefined,
    isClosed: state === 'TIME_WAIT',
  }));
  if (all.length === 0) throw new Error(`${NETSTAT} listed no socket`);
  return [...all, ...held];
}
