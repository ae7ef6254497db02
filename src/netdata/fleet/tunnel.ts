// A member's Netdata streams to a private socket, and the monitor carries that to the parent, encrypted.
import { createServer, type Socket } from 'node:net';
import type { Endpoint } from '../../store/config/fleet.ts';
import { memberTls } from './tls.ts';

/** Passes bytes both ways, until either end closes or fails. */
export function splice(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from
      .on('error', () => to.destroy())
      .on('close', () => to.end(() => to.destroy()))
      .pipe(to);
  }
}

/** Returns the way to close it. Netdata tries again by itself, and reading the fleet's lights says what fails. */
export function openTunnel(socketPath: string, parent: Endpoint, key: string): () => void {
  const senders = new Set<Socket>();
  const server = createServer(async (netdata) => {
    senders.add(netdata);
    netdata.on('error', () => netdata.destroy()).on('close', () => senders.delete(netdata));
    // Loaded late, as it costs memory that a monitor outside a fleet can spare.
    const { connect } = await import('node:tls');
    if (netdata.destroyed) return;
    const toParent = connect({ ...parent, ...memberTls(key) }).setKeepAlive(true);
    splice(netdata, toParent);
    // A frozen parent would never take the last bytes.
    netdata.on('end', () => netdata.destroy()).on('close', () => toParent.destroy());
  });
  server.on('error', () => server.close()).listen(socketPath);
  return () => {
    server.close();
    for (const netdata of senders) netdata.destroy();
  };
}
