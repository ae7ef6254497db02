import { mkdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { UnknownOnDeath } from '../../src/monitor/unknown-on-death.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { sandbox } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

const TEXT = '{"hostname":"a|b %s \\\\n $(true) *"}';

/** The two published files once the shell has ended, when they held this change before. */
async function filesAfter(end, publishedChange) {
  const { home } = sandbox();
  writeAtomically(home.verdict, 'before\n');
  writeAtomically(home.light, `GREEN 1 31 ${publishedChange}\n`);
  const onDeath = new UnknownOnDeath(home);
  onDeath.arm('UNKNOWN 1 31 5', 'outdated');
  onDeath.arm('UNKNOWN 1 31 8', TEXT);
  const { pipe } = onDeath.shell;
  end(onDeath, home);
  await until('the shell to end', () => pipe.closed);
  return [home.verdict, home.light].map((path) => readFileSync(path, 'utf8'));
}

/** The shell sees the same as when the monitor dies. */
const hangUp = ({ shell }) => shell.pipe.end();

test('the newest verdict is published as it stands when the pipe closes', async () => {
  expect(await filesAfter(hangUp, 7)).toEqual([`${TEXT}\n`, 'UNKNOWN 1 31 8\n']);
});

test('it is published also when no draft can be written', async () => {
  const withoutDraft = (onDeath, home) => {
    mkdirSync(`${home.verdict}.draft`);
    hangUp(onDeath);
  };
  expect(await filesAfter(withoutDraft, 7)).toEqual([`${TEXT}\n`, 'UNKNOWN 1 31 8\n']);
});

test("the next monitor's light is left alone", async () => {
  expect(await filesAfter(hangUp, 8)).toEqual(['before\n', 'GREEN 1 31 8\n']);
});

test('nothing is published once it is disarmed', async () => {
  expect(await filesAfter((onDeath) => onDeath.disarm(), 7)).toEqual(['before\n', 'GREEN 1 31 7\n']);
});
