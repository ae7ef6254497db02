import { closeSync, constants, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Relay } from '../../../src/netdata/plugin/relay.ts';
import { sampleAt } from '../../support/netdata.ts';
import { tempFolder } from '../../support/sandbox.ts';

test('the relay sends nothing without a plugin, never waits for a stuck one, and never tears a line', () => {
  const folder = tempFolder();
  const relay = new Relay(folder, 'linux');
  const open = (name) => openSync(join(folder, name), constants.O_RDWR | constants.O_NONBLOCK);
  const feed = open('feed');
  const buffer = Buffer.alloc(2 ** 20);
  const read = () => buffer.toString('utf8', 0, readSync(feed, buffer));
  relay.send(sampleAt(0, {}));
  expect(read).toThrow('EAGAIN');
  const alive = open('alive');
  for (let n = 0; n < 500; n++) relay.send(sampleAt(0, {}));
  const first = read();
  relay.send(sampleAt(0, {}));
  expect(first + read()).toMatch(/^(BEGIN mac_\S+( 1000000)?\n(SET \w+ =\n)+END\n)+$/);
  for (const fd of [feed, alive]) closeSync(fd);
  expect(relay.hasPlugin()).toBe(false);
  relay.close();
});
