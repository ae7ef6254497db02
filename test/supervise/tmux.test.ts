import { expect, test } from 'vitest';
import { homeAt } from '../../src/store/home.ts';
import { socketArguments } from '../../src/supervise/tmux.ts';

test('a home whose path is too long for a socket gets a named one', () => {
  expect(socketArguments(homeAt('/h'))).toEqual(['-S', '/h/supervise/tmux.sock']);
  expect(socketArguments(homeAt(`/${'h'.repeat(100)}`))).toEqual(['-L', expect.stringMatching(/^mac-pressure-\w+$/)]);
});
