import { expect, test } from 'vitest';
import { readIo } from '../../../src/process/darwin/lsof.ts';
import { inputSourceOf } from '../../../src/sessions/ownership/input.ts';

const CLIENT_FILES = 'f0 tunix d0xa1 n->0xa2 f7 tPIPE d0xb1 n->0xb2';

test.each([
  ['a pipe that the client holds', 'f0 tPIPE d0xb2 n->0xb1', 'client'],
  ['a socket of its own', 'f0 tunix d0xc1 n->0xc2', 'client'],
  ["another program's pipe", 'f0 tPIPE d0xd1 n->0xd2', 'elsewhere'],
  ['the socket that the client inherited too', 'f0 tunix d0xa1 n->0xa2', 'elsewhere'],
  ['nothing', 'f0 tCHR n/dev/null', 'elsewhere'],
  ['the terminal', 'f0 tCHR n/dev/ttys001', 'terminal'],
  ["the client's pipe, and keys from the terminal", 'f0 tPIPE d0xb2 n->0xb1 f3 tCHR n/dev/tty', 'terminal'],
  ['a terminal of its own', 'f0 tCHR n/dev/ttys002', 'elsewhere', '/dev/ttys002'],
  ['what cannot be seen', '', 'unread'],
])('on a Mac, a child that reads %s', async (_, files, expected, terminal = '/dev/ttys001') => {
  const listing = `p10 ${CLIENT_FILES} p11 ${files}`.replaceAll(' ', '\n');
  const found = await readIo({ run: async () => listing }, [10, 11]);
  const client = { process: { pid: 10, terminal: '/dev/ttys001' } };
  expect(inputSourceOf({ process: { pid: 11, terminal } }, [client], found)).toBe(expected);
});
