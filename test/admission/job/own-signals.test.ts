import { expect, onTestFinished, test } from 'vitest';
import { listenFor, restoreIgnoredSignals } from '../../../src/admission/job/own-signals.ts';

function heardOf(names) {
  const heard = [];
  const stopListening = listenFor(names, (name) => heard.push(name));
  for (const name of names) process.emit(name, name);
  stopListening();
  return heard;
}

test('a hang-up is heard, unless the caller ignored it', () => {
  const listeners = process.listenerCount('SIGHUP');
  restoreIgnoredSignals();
  expect(heardOf(['SIGHUP', 'SIGALRM'])).toEqual(['SIGHUP', 'SIGALRM']);

  process.env.MAC_PRESSURE_IGNORED = ' HUP';
  restoreIgnoredSignals();
  onTestFinished(() => void process.off('SIGHUP', process.listeners('SIGHUP').at(-1)));
  expect(heardOf(['SIGHUP', 'SIGALRM'])).toEqual(['SIGALRM']);
  expect([process.listenerCount('SIGHUP'), process.env.MAC_PRESSURE_IGNORED]).toEqual([listeners + 1, undefined]);
});
