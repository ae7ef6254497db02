import { expect, test } from 'vitest';
import { admittedPath } from '../../../src/engine/dashboard/access.ts';
import { openDashboard } from '../../../src/engine/dashboard/proxy.ts';
import { slowTest } from '../../support/slow.ts';
import { standInNetdata } from '../../support/stand-in-netdata.ts';

const host = '127.0.0.1:1234';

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

slowTest("passes Netdata's answers on without its leave to other origins, and closes when unused", async () => {
  let address = await standInNetdata((path) => (path === '/gone' ? 404 : path));
  const { url, closed } = await openDashboard(() => address, 5000);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/);
  const answer = await fetch(`${url}api?x`);
  expect(await answer.text()).toBe('/api?x');
  expect(answer.headers.has('access-control-allow-origin')).toBe(false);
  expect(Object.fromEntries(answer.headers)).toMatchObject({
    'content-length': '6',
    'content-security-policy': expect.stringMatching(/^default-src 'self'.*frame-ancestors 'none'$/),
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
  });
  expect((await fetch(`${url}gone`)).status).toBe(404);
  expect((await fetch(new URL('/api', url))).status).toBe(403);
  address = { socketPath: `${address.socketPath}2` };
  expect((await fetch(url)).status).toBe(502);
  await closed;
  await expect(fetch(url)).rejects.toThrow();
});
