import { writeFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readLeases, transact } from '../../../src/admission/ledger.ts';
import { admit } from '../../../src/admission/run/admit.ts';
import { GiB } from '../../../src/core/units.ts';
import { DarwinProcessTable } from '../../../src/process/darwin/table.ts';
import { ownInstanceId } from '../../../src/process/identity.ts';
import { stagesAround } from '../../../src/process/pipes.ts';
import { sandbox } from '../../support/sandbox.ts';
import { CONFIG, jobLease, lit, roomWith } from '../builders.ts';

function gate(verdict) {
  const box = sandbox();
  box.publish({ source: 'trace', room: roomWith(), ...verdict });
  const said = [];
  const applicant = { instanceId: ownInstanceId(), say: (text) => said.push(text) };
  const ask = (request) => admit(box.home, CONFIG.run, { argv: ['make'], timeoutMs: 0, ...request }, applicant);
  return { ...box, said, ask };
}

test("an admitted job's lease is the applicant's", async () => {
  const { home, ask, said } = gate();
  const { lease, isShared } = await ask({ memoryBytes: 2 * GiB });
  expect(lease).toMatchObject({ state: 'running', holder: ownInstanceId(), expectedBytes: 2 * GiB });
  expect([readLeases(home), isShared, said]).toEqual([[lease], true, []]);
});

test('says why a job was not admitted', async () => {
  expect(await gate(lit('RED')).ask()).toEqual({
    notAdmitted: expect.stringMatching(/^not admitted within 0 s: .*RED/),
  });
});

test('an applicant that asks again keeps its place, and then its lease', async () => {
  const { home, ask, publish } = gate(lit('RED'));
  await ask();
  const [{ id }] = readLeases(home);
  publish({ source: 'trace', room: roomWith() });
  await ask();
  publish(lit('RED'));
  expect([await ask(), ...readLeases(home)]).toMatchObject([
    { lease: { id }, isShared: true },
    { id, state: 'running' },
  ]);
});

test('without a ledger, says so and heeds the light alone', async () => {
  const { home, ask, said, publish } = gate({ room: roomWith({ availableBytes: 1 }) });
  writeFileSync(home.state, '');
  expect(await ask()).toMatchObject({ isShared: false, lease: { state: 'running' } });
  expect(said).toEqual([`cannot take a lease in ${home.root} (ENOTDIR), so waiting on the light alone`]);
  publish(lit('RED'));
  expect((await ask()).notAdmitted).toContain('RED');
});

test('inside a job, starts at once with no lease of its own', async () => {
  const { home, ask } = gate(lit('RED'));
  const outer = jobLease({ holder: ownInstanceId() });
  await transact(home, ({ leases }) => leases.push(outer));
  vi.stubEnv('MAC_PRESSURE_RUN', outer.id);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect([(await ask()).isShared, readLeases(home)]).toEqual([false, [outer]]);
});

const pipe = (fd, own, peer) => `f${fd}\ntPIPE\nd${own}\nn->${peer}\n`;
// (1 & 2) | 3 | 4, and 5 in a terminal.
const LSOF = [
  `p1\n${pipe(1, '0xa1', '0xa0')}`,
  `p2\n${pipe(1, '0xa1', '0xa0')}`,
  `p3\n${pipe(0, '0xa0', '0xa1')}${pipe(1, '0xb1', '0xb0')}`,
  `p4\n${pipe(0, '0xb0', '0xb1')}`,
  'p5\nf0\ntCHR\nn/dev/ttys001\nf1\ntCHR\nn/dev/ttys001\n',
].join('');

test('a stage goes with those before and after it, and not with one beside it', () => {
  const ends = new DarwinProcessTable({ runSync: () => LSOF }).listPipeEnds();
  expect([1, 4, 5].map((pid) => stagesAround(pid, ends))).toEqual([[3, 4], [3, 1, 2], []]);
});
