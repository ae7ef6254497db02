import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { openGate } from '../../../src/engine/fleet/gate.ts';
import { tempFolder } from '../../support/sandbox.ts';

const KEY = '0a1b2c3d-0000-4000-8000-00000000000f';
const HEAD = `STREAM key=${KEY}&hostname=a HTTP/1.1\r\n\r\n`;
const REFUSAL = 'HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n';

afterEach(() => vi.useRealTimers());

/** A gate before a Netdata that echoes. Both are on Unix sockets. */
async function gate() {
  const [path, behind] = ['gate', 'netdata'].map((name) => join(tempFolder(), name));
  const netdata = createServer((socket) => socket.on('error', () => {}).pipe(socket)).listen(behind);
  const close = await openGate({ path }, KEY, () => behind);
  onTestFinished(() => close() ?? netdata.close());
  function visit(text) {
    const client = connect(path).setEncoding('latin1');
    onTestFinished(() => client.destroy());
    client.heard = '';
    client.on('data', (chunk) => Object.assign(client, { heard: client.heard + chunk })).on('error', () => {});
    client.left = new Promise((resolve) => client.on('close', () => resolve(client.heard)));
    client.reply = () => Promise.race([client.left, once(client, 'data').then(([chunk]) => chunk)]);
    client.write(text);
    return client;
  }
  return { path, netdata, close, visit };
}

test('passes on all that a holder of the key sends, once, and hangs up behind it', async () => {
  const { netdata, visit } = await gate();
  const arrival = once(netdata, 'connection');
  const client = visit(`${HEAD}body`);
  expect(await client.reply()).toBe(`${HEAD}body`);
  client.write('more');
  expect(await client.reply()).toBe('more');
  const [inner] = await arrival;
  client.destroy();
  await once(inner, 'close');
});

test.for([
  ['a wrong key', HEAD.replace('f&', 'e&')],
  ['a key in the body', `GET / HTTP/1.1\r\n\r\n${HEAD}`],
  ['an empty head', `\r\n\r\n${HEAD}`],
  ['a head past 16 KiB', HEAD.trim().padEnd(16 * 1024 + 1)],
])('refuses %s', async ([, text]) => {
  expect(await (await gate()).visit(text).reply()).toBe(REFUSAL);
});

test('waits 10 s for the rest of a head, and without end once it is shown', async () => {
  const { visit } = await gate();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const [slow, silent] = [visit(HEAD.trim().padEnd(16 * 1024)), visit('STREAM')];
  // By its answer, the gate has read the two before it.
  await visit(HEAD).reply();
  vi.advanceTimersByTime(9999);
  slow.write('\r\n\r\n');
  expect(await slow.reply()).toMatch(/^STREAM key/);
  vi.advanceTimersByTime(1);
  expect(await silent.left).toBe('');
  slow.write('still here');
  expect(await slow.reply()).toContain('still here');
});

test('hangs up while Netdata is away', async () => {
  const { netdata, visit } = await gate();
  await once(netdata.close(), 'close');
  expect(await visit(HEAD).left).toBe('');
});

test('holds its address until it is closed, which ends every connection', async () => {
  const { path, close, visit } = await gate();
  await expect(openGate({ path }, KEY, () => '')).rejects.toThrow('EADDRINUSE');
  const client = visit(HEAD);
  await client.reply();
  close();
  expect([await client.left, await visit(HEAD).left]).toEqual([HEAD, '']);
});
