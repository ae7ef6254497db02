import { expect, test } from 'vitest';
import { markedPid } from '../../../src/sessions/ownership/marks.ts';
import { loadOwners, toOwnersFile } from '../../../src/sessions/ownership/saved.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { sandbox } from '../../support/sandbox.ts';

const markers = { claudePid: 7, tokens: { claude: 'outer' }, surroundings: 'none', isUnderNohup: false };
const session = { pid: 10, client: 'claude', birth: 'boot-ns-10-1', startedAt: 1000, markers, tokens: ['own'] };
const role = { kind: 'test', tool: 'vitest' };
const worker = { birth: 'boot-ns-11-2', role, legacy: role, rolePpid: 10, owner: 0, isDetached: true };

function load(sessions, processes) {
  const { home } = sandbox();
  writeAtomically(home.owners, JSON.stringify({ v: 1, sessions, processes }));
  return loadOwners(home);
}

test('a file of release 0.1 is read, and written again the same, without folders or variables', () => {
  const { owners, processes } = load([session], [worker]);
  const saved = processes.get(worker.birth);
  expect([markedPid('claude', owners[0].marks), saved.owner, saved.workerRole]).toEqual([7, owners[0], role]);

  Object.assign(owners[0], { cwd: '/secret', variables: { HOME: '/secret' } });
  const tracked = { ...saved, process: { instanceId: worker.birth, name: 'secret' }, program: role, cwd: '/secret' };
  expect(toOwnersFile(owners, [tracked])).toEqual({ sessions: [session], processes: [worker] });
});

test('a damaged process costs only itself, and a damaged session all, since processes name sessions by place', () => {
  expect([...load([session], [null, { ...worker, birth: 'x', role: {} }, worker]).processes.keys()]).toEqual([
    worker.birth,
  ]);
  expect(load([null, session], [worker])).toEqual({ owners: [], processes: new Map() });
});
