import { expect, test } from 'vitest';
import { authorise } from '../../src/kill/authorise.ts';

const TARGET = { pid: 9, name: 'gcc', identity: 'b-n-9-9-x', owner: 50 };
const CULPRIT = { id: 'c1', text: 'gcc', fix: { action: 'kill' }, processes: [TARGET], owner: { pid: 50 } };
const OWNER = { isAgent: true, conduct: 'interactive', session: { pid: 50 } };
const PERSON = { isAgent: false };

const effect = (fate, name, pid) => ({ fate, name, pid, owner: 50 });
const WAITER = effect('unstopped', 'tail', 3);
const MAKE = effect('failing', 'make', 2);
const SIBLING = effect('redone', 'gcc', 4);
const BROWSER = { ...effect('exposed', 'chrome', 6), owner: undefined };
const KEPT = effect('exposed', 'train', 7);

/** The person has passed `--confirmed`. Gives the refusal, if any. */
function ask(caller, effects, reach) {
  const look = { processes: [TARGET], protectedPids: new Set([BROWSER.pid, KEPT.pid]), keptPids: new Set([KEPT.pid]) };
  const request = { caller, reach, askPerson: async (_, isMoreThanShown) => !isMoreThanShown };
  return authorise({ culprit: CULPRIT, members: [TARGET] }, effects, look, request).catch(({ message }) => message);
}

test.for([OWNER, PERSON])('--whole-line is refused where it would end no more than --only: %j', async (caller) => {
  expect(await ask(caller, [WAITER], 'whole-line')).toMatch(/tail 3 may go on .* Even so, --only ends this step alone/);
  expect(await ask(caller, [WAITER])).not.toContain('--whole-line');
  expect(await ask(caller, [WAITER], 'only')).toBeUndefined();
  expect(await ask(caller, [], 'whole-line')).toBeUndefined();
});

test.for([OWNER, PERSON])('a waiter leaves a choice that still makes a runner fail: %j', async (caller) => {
  expect(await ask(caller, [MAKE, WAITER])).toMatch(/make 2 may go on .* --whole-line also ends make 2/);
  expect(await ask(caller, [MAKE, WAITER], 'whole-line')).toBeUndefined();
});

test('an agent ends its own parallel build at once, and the person is first told of the other jobs', async () => {
  expect(await ask(OWNER, [MAKE, SIBLING])).toBeUndefined();
  expect(await ask(PERSON, [MAKE, SIBLING])).toContain('--whole-line also ends make 2, gcc 4');
});

test.for([OWNER, PERSON])('--only promises nothing for what dies anyway, and it takes a choice: %j', async (caller) => {
  const said = await ask(caller, [effect('doomed', 'train', 5)]);
  expect(said).toContain('--only signals this step alone, but train 5 may still die with it');
  expect(said).not.toContain('--only ends');
});

test.for(['writer', 'doomed'])("--only gives an autonomous run no way to end another's %s", async (fate) => {
  const [run, own] = [{ ...OWNER, conduct: 'autonomous' }, effect(fate, 'train', 5)];
  expect(await ask(run, [{ ...own, owner: 7 }], 'only')).toContain('did not start train 5, which may die with it');
  expect(await ask(run, [own], 'only')).toBeUndefined();
});

test.for([OWNER, PERSON])('a program that catches TERM is not promised to stop: %j', async (caller) => {
  const reader = { ...effect('reader', 'load', 5), catchesTerm: true };
  expect(await ask(caller, [reader])).toContain('load 5 may catch TERM, and then tidy up or still go on');
});

test.for([OWNER, PERSON])('what only a handler could end is named, and the kill can be chosen: %j', async (caller) => {
  for (const reach of [undefined, 'whole-line'])
    expect(await ask(caller, [BROWSER], reach)).toContain('--only signals this step alone, but chrome 6 may still die');
  expect(await ask(caller, [BROWSER], 'only')).toBeUndefined();
  expect(await ask(caller, [{ ...BROWSER, fate: 'doomed' }], 'only')).toContain('is never to be ended');
});

test('an autonomous run may end its own server that opened a browser', async () => {
  expect(await ask({ ...OWNER, conduct: 'autonomous' }, [BROWSER], 'only')).toBeUndefined();
});

test('only the person may put kept work at risk', async () => {
  expect(await ask({ ...OWNER, conduct: 'autonomous' }, [KEPT], 'only')).toContain('train 7 is kept');
  expect(await ask(OWNER, [KEPT])).toContain('Only the person can decide');
  expect(await ask(PERSON, [KEPT], 'only')).toBeUndefined();
});
