import { afterEach, expect, test, vi } from 'vitest';
import { dieOf, listenFor, suspend } from '../../../src/admission/job/own-signals.ts';

afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

/** Notes each signal that we raise, and how many listeners would have caught it. */
function noteSignals(deeds = []) {
  vi.spyOn(process, 'kill').mockImplementation((pid, name) => deeds.push([pid, name, process.listenerCount(name)]));
  return deeds;
}

test.for([
  ['SIGHUP', 129],
  ['SIGKILL', 137],
])("dies of %s, with a shell's code in reserve", ([name, code]) => {
  const deeds = noteSignals();
  dieOf(name);
  expect([deeds, process.exitCode]).toEqual([[[process.pid, name, 0]], code]);
});

test('suspends the jobs around its own stop, and listens again afterwards', () => {
  const deeds = noteSignals();
  const stopListening = listenFor(['SIGTSTP'], () => undefined);
  suspend([{ pause: () => deeds.push('pause'), resume: () => deeds.push('resume') }]);
  expect([deeds, process.listenerCount('SIGTSTP')]).toEqual([['pause', [process.pid, 'SIGTSTP', 0], 'resume'], 1]);
  stopListening();
  expect(process.listenerCount('SIGTSTP')).toBe(0);
});
