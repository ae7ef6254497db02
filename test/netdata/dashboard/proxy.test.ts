import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { admittedPath, guardedHeaders } from '../../../src/netdata/dashboard/access.ts';
import { openDashboard } from '../../../src/netdata/dashboard/proxy.ts';
import { standInNetdata } from '../../support/stand-in-netdata.ts';

const host = '127.0.0.1:1234';

async function visit(url) {
  const [answer] = await once(get(url, { agent: false }), 'response');
  return { status: answer.statusCode, headers: answer.headers, text: await text(answer) };
}

test.for([
  [{}, {}, '/a?b'],
  [{}, { origin: `http://${host}`, 'sec-fetch-site': 'same-origin' }, '/a?b'],
  [{}, { origin: 'http://127.0.0.1:1235' }],
  [{}, { 'sec-fetch-site': 'same-site' }],
  [{}, { host: 'rebound.test:1234' }],
  [{ method: 'POST' }, {}],
  [{ url: '/tokens/a' }, {}],
])('a visit with %o and %o', ([visit, headers, path]) => {
  const whole = { method: 'GET', url: '/token/a?b', ...visit, headers: { host, ...headers } };
  expect(admittedPath(whole, { host, token: 'token' })).toBe(path);
});

test("passes Netdata's answers on without its leave to other origins, and closes when unused", async () => {
  let address = await standInNetdata((path) => (path === '/gone' ? 404 : path));
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => {
    vi.runOnlyPendingTimers();
    vi.useRealTimers();
  });
  const { url, closed } = await openDashboard(() => address, 5000);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  vi.advanceTimersByTime(4999);
  const answer = await visit(`${url}api?x`);
  expect(answer.text).toBe('/api?x');
  expect(answer.headers['access-control-allow-origin']).toBeUndefined();
  expect(answer.headers).toMatchObject({
    'content-length': '6',
    'content-security-policy': expect.stringMatching(/^default-src 'self'.*frame-ancestors 'none'$/),
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
    'x-dns-prefetch-control': 'off',
  });
  vi.advanceTimersByTime(4999);
  expect((await visit(`${url}gone`)).status).toBe(404);
  expect(await visit(new URL('/api', url))).toMatchObject({
    status: 403,
    headers: { 'content-type': 'text/plain' },
    text: 'Open the address that mac-pressure dashboard printed.\n',
  });
  address = { socketPath: `${address.socketPath}2` };
  expect(await visit(url)).toMatchObject({ status: 502, text: expect.stringContaining('Netdata does not answer') });
  address = undefined;
  expect((await visit(url)).status).toBe(502);
  vi.advanceTimersByTime(5000);
  await closed;
  await expect(visit(url)).rejects.toThrow();
});

test('the address for the opener leads only this user to the token, and only until that is used', async () => {
  const address = await standInNetdata(() => 'charts');
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.runOnlyPendingTimers().useRealTimers());
  let isOwn = false;
  const { url, entryUrl } = await openDashboard(
    () => address,
    5000,
    async () => isOwn,
  );
  const token = new URL(url).pathname.slice(1, -1);
  expect(entryUrl).not.toContain(token);
  for (const path of ['', 'api/v1/info']) {
    const answer = await visit(`${entryUrl}${path}`);
    expect([answer.status, JSON.stringify(answer).includes(token)]).toEqual([403, false]);
  }
  isOwn = true;
  expect(await visit(entryUrl)).toMatchObject({ status: 302, headers: { location: url } });
  expect((await visit(url)).text).toBe('charts');
  expect((await visit(entryUrl)).status).toBe(403);
});

test('keeps the headers that a browser needs, and no cookie', () => {
  const needed = { 'content-type': 'a', 'content-encoding': 'b', 'cache-control': 'c', location: 'd' };
  const headers = guardedHeaders({ ...needed, 'set-cookie': 'e' });
  expect([headers, headers['set-cookie']]).toMatchObject([needed, undefined]);
});

test.runIf(process.platform === 'linux')('listens on loopback alone', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const { url, closed } = await openDashboard(() => undefined, 1);
  const port = Number(new URL(url).port).toString(16).toUpperCase().padStart(4, '0');
  const listening = readFileSync('/proc/net/tcp', 'utf8').match(new RegExp(`\\w+:${port}(?= \\S+ 0A )`, 'g'));
  vi.advanceTimersByTime(1);
  await closed;
  expect(listening).toEqual([`0100007F:${port}`]);
});
