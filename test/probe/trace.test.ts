import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { readTrace } from '../../src/probe/trace.ts';
import { HOST } from '../support/ticks.ts';

async function coresIn(...parts) {
  const text = parts.map((part, at) => JSON.stringify({ v: 1, at, ...part })).join('\n');
  const cores = [];
  for await (const { host } of readTrace(Readable.from([text]), 'trace')) cores.push(host.cores);
  return cores;
}

test('the host is kept like any section that is left out, once a line has given it', async () => {
  const on = (cores) => ({ host: { ...HOST, cores } });
  expect(await coresIn(on(2), {}, on(4), {})).toEqual([2, 2, 4, 4]);
  await expect(coresIn({})).rejects.toThrow('trace, line 1: host: expected an object');
});
