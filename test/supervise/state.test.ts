import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { freshState, readStates, writeStates } from '../../src/supervise/state.ts';
import { sandbox } from '../support/sandbox.ts';

test('the file keeps its field names, and a damaged unit or field costs only itself', () => {
  const { home } = sandbox();
  const down = { reason: 'hung', text: 'it hung', at: 5, spared: 'curl 12' };
  const whole = { ...freshState(), phase: 'running', birth: 'b-n-1-2', restarts: 3, down };
  const units = {
    none: null,
    odd: { phase: 'other' },
    whole,
    part: { phase: 'shed', birth: 'b-n-3-4', failures: 'x', down: 1 },
  };
  writeAtomically(home.supervisorState, JSON.stringify({ v: 1, units }));
  const states = readStates(home);
  expect(states.get('whole').instanceId).toBe('b-n-1-2');
  writeStates(home, states);
  expect(JSON.parse(readFileSync(home.supervisorState, 'utf8'))).toEqual({
    v: 1,
    units: { whole, part: { ...freshState(), phase: 'shed', birth: 'b-n-3-4' } },
  });
});
