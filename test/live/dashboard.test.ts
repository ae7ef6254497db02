import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { findNetdata } from '../../src/netdata/instance/find.ts';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { startMonitor } from '../support/monitor.ts';
import { needs, needsProgram } from '../support/needs.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

const addressOf = (dashboard) => until(dashboard.output, () => /^http\S+/m.exec(dashboard.output())?.[0]);

test('shows our charts in Chromium, to no other origin, and only while it is in use', async (context) => {
  const executablePath = needsProgram(context, 'chromium');
  needs(context, findNetdata()?.web, "Netdata's dashboard");
  const box = sandbox();
  await startMonitor(box, 'YELLOW', 'netdata');
  const tools = tempFolder();
  for (const name of ['open', 'xdg-open'])
    writeAtomically(join(tools, name), `#!/bin/sh\necho "$*" >'${tools}/args'\n`, 0o700);
  const url = await addressOf(box.start(['dashboard'], { env: { PATH: `${tools}:${box.env.PATH}` } }));
  const opened = await until('the opener', () => tryReadText(join(tools, 'args'))?.trim());
  const { host, port, pathname } = new URL(url);
  expect(host).toBe(`127.0.0.1:${port}`);
  expect(opened).not.toContain(pathname.slice(1, -1));
  if (process.getuid() === 0) {
    const asNobody = { uid: 65_534, gid: 65_534, cwd: '/' };
    const { stdout } = await execa(needsProgram(context, 'curl'), ['-siL', '--noproxy', '*', opened], asNobody);
    expect(stdout).toMatch(/^HTTP\/1.1 403/);
  }

  // No name resolves, so nothing can leave the machine even if the page tries.
  const names = '--host-resolver-rules=MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
  const browser = await chromium.launch({ executablePath, args: [names, '--no-proxy-server', '--disable-quic'] });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  page.setDefaultTimeout(90_000);
  const outside = [];
  await page.route(
    (target) => target.hostname !== '127.0.0.1' && target.hostname !== 'rebound.test',
    (route) => {
      outside.push(route.request().url());
      return route.abort();
    },
  );
  await page.goto(opened);
  expect(page.url()).toContain(url);
  await page.locator('[data-netdata="mac_pressure.light"] canvas').first().waitFor();
  await page.locator('[data-netdata="mac_pressure.ram"] canvas').first().waitFor();
  expect(await page.locator('body').innerText()).toContain('The light: 0 GREEN, 1 YELLOW');
  expect(outside).toEqual([]);

  const read = (target) => page.evaluate((at) => fetch(at).then((answer) => answer.status, String), target);
  expect(await read(`${url}api/v1/info`)).toBe(200);
  expect(await read(`http://${host}/api/v1/info`)).toBe(403);

  const stranger = createServer((_, response) => response.end('another page')).listen(0, '127.0.0.1');
  onTestFinished(() => stranger.close().closeAllConnections());
  await once(stranger, 'listening');
  await page.goto(`http://127.0.0.1:${stranger.address().port}/`);
  expect(await read(`${url}api/v1/info`)).toContain('Failed to fetch');
  expect((await page.goto(`http://rebound.test:${port}${pathname}api/v1/info`)).status()).toBe(403);

  const brief = box.start(['dashboard', '--no-open', '--idle', '1s']);
  const briefUrl = await addressOf(brief);
  expect(await brief.exited).toEqual([0, null]);
  await expect(fetch(briefUrl)).rejects.toThrow();
}, 240_000);

test('says what to do when there is no Netdata to show', async () => {
  const box = sandbox();
  expect(await box.run(['dashboard'])).toMatchObject({ exitCode: 77, stderr: expect.stringContaining('not running') });
  await startMonitor(box, 'GREEN', 'builtin');
  expect((await box.run(['dashboard'])).stderr).toContain('built-in engine, which has no dashboard');
  expect((await box.run(['dashboard', '--idle', '0s'])).exitCode).toBe(64);
});
