import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { withRawVariables } from '../../../src/admission/batch/raw-variables.ts';

test('a variable that is not UTF-8 reaches the command byte for byte', () => {
  const value = "caf\xe91 \\n %s '$x\n";
  const start = { argv: ['/usr/bin/printenv', 'OUT'], env: {} };
  const { argv, env } = withRawVariables(start, [`OUT=${value}`, 'a;b=\xe9']);
  expect(execFileSync(argv[0], argv.slice(1), { env, encoding: 'latin1' })).toBe(`${value}\n`);
  expect(withRawVariables(start, ['OUT=caf\xc3\xa9'])).toBe(start);
});
