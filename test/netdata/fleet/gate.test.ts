import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { openGate } from '../../../src/netdata/fleet/gate.ts';
import { openTunnel } from '../../../src/netdata/fleet/tunnel.ts';
import { tempFolder } from '../../support/sandbox.ts';

const KEY = '0a1b2c3d-0000-4000-8000-00000000000f';

afterEach(() => vi.useRealTimers());

function visit(path, text) {
  const client = connect(path).setEncoding('latin1');
  onTestFinished(() => client.destroy());
  client.heard = '';
  client.on('data', (chunk) => Object.assign(client, { heard: client.heard + chunk })).on('error', () => {});
  client.left = new Promise((resolve) => client.on('close', () => resolve(client.heard)));
  client.reply = () => Promise.race([client.left, new Promise((resolve) => client.once('data', resolve))]);
  client.write(text, 'latin1');
  return client;
}

/** A member's tunnel, to a gate, before a Netdata that echoes. All are on Unix sockets. */
async function gate(membersKey = KEY) {
  const [tunnel, path, behind] = ['tunnel', 'gate', 'netdata'].map((name) => join(tempFolder(), name));
  const arrivals = [];
  const netdata = createServer((socket) => arrivals.push(socket.on('error', () => {}).pipe(socket))).listen(behind);
  const close = await openGate({ path }, { key: KEY, socketPath: () => behind });
  onTestFinished(openTunnel(tunnel, { path }, membersKey));
  onTestFinished(() => close() ?? netdata.close());
  return { tunnel, path, netdata, close, arrivals };
}

test('passes on all that a holder of the key sends, in either case of letters, and hangs up behind it', async () => {
  const { tunnel, arrivals } = await gate(KEY.toUpperCase());
  const client = visit(tunnel, 'first');
  expect(await client.reply()).toBe('first');
  client.write('more');
  expect(await client.reply()).toBe('more');
  client.destroy();
  await once(arrivals[0], 'close');
});

test('nothing of a member with another key reaches Netdata', async () => {
  const { tunnel, arrivals } = await gate(KEY.replace('f', 'e'));
  expect([await visit(tunnel, 'first').left, arrivals]).toEqual(['', []]);
});

test.for([`STREAM key=${KEY}&hostname=a HTTP/1.1\r\n\r\n`, 'GET / HTTP/1.1\r\n\r\n'])(
  'refuses clear text %#, even with the key',
  async (text) => {
    const { path, arrivals } = await gate();
    expect(await visit(path, text).left).toContain('HTTP/1.1 403');
    expect(arrivals).toEqual([]);
  },
);

test('waits 10 s for a first word, and without end once the key is proved', async () => {
  const { path, tunnel } = await gate();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const [silent, member] = [visit(path, ''), visit(tunnel, 'first')];
  // By this answer, the gate has taken both.
  await member.reply();
  vi.advanceTimersByTime(10_000);
  expect(await silent.left).toBe('');
  member.write('still here');
  expect(await member.reply()).toBe('still here');
});

test('hangs up while Netdata is away', async () => {
  const { netdata, tunnel } = await gate();
  await once(netdata.close(), 'close');
  expect(await visit(tunnel, 'first').left).toBe('');
});

test('holds its address until it is closed, which ends every connection', async () => {
  const { path, tunnel, close } = await gate();
  await expect(openGate({ path }, { key: KEY })).rejects.toThrow('EADDRINUSE');
  const client = visit(tunnel, 'first');
  await client.reply();
  close();
  expect([await client.left, await visit(tunnel, 'again').left]).toEqual(['first', '']);
});

test.for(['Netdata gives up', 'the tunnel is closed'])('a frozen parent is let go when %s', async (event) => {
  const [tunnel, path] = ['tunnel', 'parent'].map((name) => join(tempFolder(), name));
  const frozen = createServer().listen(path);
  const close = openTunnel(tunnel, { path }, KEY);
  onTestFinished(() => close() ?? frozen.close());
  const netdata = visit(tunnel, 'first');
  const [held] = await once(frozen, 'connection');
  if (event === 'Netdata gives up') netdata.destroy();
  else close();
  await new Promise((resolve) =>
    held
      .on('error', () => {})
      .on('close', resolve)
      .resume(),
  );
  expect(await netdata.left).toBe('');
});
