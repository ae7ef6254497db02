import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { isOwnByLsof, isOwnByProc } from '../../../src/netdata/dashboard/own-connection.ts';
import { needsProgram } from '../../support/needs.ts';

test.for(['proc', 'lsof'])('%s says whose a connection is', async (way, context) => {
  if (way === 'proc' && process.platform !== 'linux') context.skip('needs Linux');
  const lsof = way === 'lsof' ? needsProgram(context, 'lsof') : undefined;
  const isOwn = way === 'lsof' ? isOwnByLsof : isOwnByProc;
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  onTestFinished(() => client.destroy() && server.close());
  await once(client, 'connect');
  const [{ localPort, remotePort }, uid] = [client, process.getuid()];
  expect(await isOwn(localPort, remotePort, uid, lsof)).toBe(true);
  expect(await isOwn(localPort, remotePort, uid + 1, lsof)).toBe(false);
  expect(await isOwn(localPort, 1, uid, lsof)).toBe(false);
  await once(client.end(), 'close');
  expect(await isOwn(localPort, remotePort, uid, lsof)).toBe(false);
});
