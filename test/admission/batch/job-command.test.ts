import { expect, test } from 'vitest';
import { withFittingShell } from '../../../src/admission/batch/job-command.ts';

test.for([
  ['tar cf a.tar dir &> log && rm -r dir', 'bash'],
  ['make &>>log', 'bash'],
  ['cd app; source venv/bin/activate; pip install .', 'bash'],
  ['if [[ -f keep ]]; then :; else rm data; fi', 'bash'],
  ['make >log 2>&1 & wait', '/bin/sh'],
  ['echo "a &> b" \'[[ c\' && cp -r source target', '/bin/sh'],
])('%s is run by %s', ([line, shell]) => {
  expect(withFittingShell(['/bin/sh', '-c', line])).toEqual([shell, '-c', line]);
});
