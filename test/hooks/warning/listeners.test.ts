import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FOLDER_SILENCE_MS, LISTENER_SILENCE_MS, Listeners } from '../../../src/hooks/warning/listeners.ts';
import { quietTools } from '../../../src/hooks/warning/quiet-note.ts';
import { ownInstanceId } from '../../../src/process/identity.ts';
import { tempFolder } from '../../support/sandbox.ts';

const [GREEN, YELLOW, RED] = ['GREEN', 'YELLOW', 'RED'].map((light) => ({ light, hash: 'h' }));

test('of two hooks that run at once, only one speaks', () => {
  const folder = tempFolder();
  const hooks = [new Listeners(folder), new Listeners(folder)];
  expect(hooks.map((listeners) => listeners.noteHeard('s1', RED))).toEqual([true, false]);
  expect(hooks.map((listeners) => listeners.noteAllClear('s1'))).toEqual([true, false]);
});

test("dead and silent listeners are dropped, but never the caller's own session", () => {
  const listeners = new Listeners(tempFolder());
  const instanceIds = { s1: '', s1_a: '', s1_b: '', s2: ownInstanceId(), s3: 'otherboot-0-1-1' };
  for (const [name, instanceId] of Object.entries(instanceIds)) {
    listeners.noteSeen(name);
    listeners.noteHeard(name, RED, instanceId);
  }
  const namesAfter = (ms) => {
    listeners.forgetDeparted('s1_a', Date.now() + ms);
    return listeners
      .list()
      .map(({ name }) => name)
      .sort();
  };
  expect(namesAfter(0)).toEqual(['s1', 's1_a', 's1_b', 's2']);
  expect(namesAfter(LISTENER_SILENCE_MS + 1000)).toEqual(['s1', 's1_a']);
});

test("the folder of a session that died is removed in time, by another's hook", () => {
  const parent = tempFolder();
  mkdirSync(join(parent, 'dead'));
  const isKeptAfter = (ms) => {
    new Listeners(join(parent, 'mine')).close(Date.now() + ms);
    return existsSync(join(parent, 'dead'));
  };
  expect([isKeptAfter(0), isKeptAfter(FOLDER_SILENCE_MS + 1000)]).toEqual([true, false]);
});

test.each([
  [{ s1: RED, s1_a: RED }, 's1', RED, 'all'],
  [{ s1: RED, s1_a: undefined }, 's1', RED, undefined],
  [{ s1: YELLOW, s1_a: undefined }, 's1', YELLOW, 'other'],
  [{ s1: RED, s1_a: undefined }, 's1_a', GREEN, 'all'],
  [{ s1: undefined, s1_a: RED }, 's1', GREEN, undefined],
])('having heard %j, a call by %s under %j leaves quiet: %s', (heardBy, current, digest, tools) => {
  const listeners = Object.entries(heardBy).map(([name, heard]) => ({ name, heard }));
  expect(quietTools(listeners, current, digest)).toBe(tools);
});
