import { expect, test } from 'vitest';
import { whyInactive } from '../../src/protect/why-inactive.ts';
import { verdictWith } from '../support/sandbox.ts';

const fault = { cause: 'the monitor is not running', mend: 'mac-pressure start' };
const mend = 'restart the monitor';

test.each([
  [{ protect: { paused: [] } }, undefined],
  [{ protect: { paused: [] }, light: 'UNKNOWN', fault }, undefined],
  [{ light: 'UNKNOWN', source: 'trace', fault }, fault],
  [{ source: 'trace' }, { cause: 'the monitor plays a trace', mend }],
  [{}, { cause: 'the monitor has not taken it up, and may be of an older release', mend }],
])('protect that does nothing always has a cause and a mend: %j', (fields, why) => {
  expect(whyInactive(verdictWith(fields))).toEqual(why);
});
