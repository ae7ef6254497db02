import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../../src/core/units.ts';
import { agent, several } from '../../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, RAM, SHOP } from '../blame.ts';

const under = (fields) => ({ ppid: 5, owner: 5, ...fields });
/** The snapshots' machine keeps one of its eight cores busy. */
const CPU = alertOn('cpu', 'cpu', { value: 12.5 });
const inShop = (...processes) => ({ processes: [agent(5), ...processes.flat()], sessions: SHOP });

test('a kill takes only those of a crowd’s command lines that carry its load', () => {
  const quiet = [11, 12, 13].map((pid) => under({ pid, pgid: pid }));
  expect(blamed(inShop(under({ pid: 10, pgid: 10, cores: 1 }), quiet), CPU)).toEqual(['kill 10']);
});

test('under a host, test runs that show no session’s id are not one group', () => {
  const runs = [10, 11].map((pid) => under({ pid, pgid: pid, kind: 'test', gib: 2 }));
  expect(blamed({ processes: [{ pid: 5, kind: 'host' }, ...runs] })).toEqual(['wait 10', 'wait 11']);
});

describe('CPU', () => {
  const [HOG, WORK_HOG] = ['hog_1', 'work_hog_1'].map((chart) => alertOn(chart, 'cpu'));

  test.each([
    ['a steady burner', under({ pid: 10, cores: 0.6 }), ['kill 10']],
    ['first what is out of sight, beside a light one', under({ pid: 10, cores: 0.4 }), ['wait', 'wait 10']],
    ['one that has only just started', under({ pid: 10, cores: 1, bornAt: 15 }), ['wait 10']],
    [
      'one among short-lived others',
      [under({ pid: 10, cores: 1 }), under({ pid: 11, ppid: 10, cores: 0.3, bornAt: 15 })],
      ['wait 10 11'],
    ],
    [
      'one behind a build',
      [under({ pid: 10, cores: 1 }), under({ pid: 11, kind: 'build', cores: 2 })],
      ['wait 11', 'wait 10'],
    ],
    [
      "the person's tests",
      [
        { pid: 10, kind: 'test', cores: 1 },
        { pid: 11, ppid: 10 },
      ],
      ['wait 10 11'],
    ],
    ["the person's build", { pid: 10, kind: 'build', cores: 1 }, ['wait 10']],
    ["the person's app", { pid: 10, kind: 'app', cores: 1 }, ['ask-person 10']],
    ['a build that outlived its session', { pid: 10, kind: 'build', owner: 2, cores: 1 }, ['wait 10']],
    ['compilers too brief to be measured', several(4, 10, under({ kind: 'build', bornAt: 30 })), ['wait 10 11 12 13']],
  ])('blames %s', (_, processes, expected) => {
    expect(blamed(inShop(processes), CPU)).toEqual(expected);
  });

  test('says how many cores, and how to wait', () => {
    expect(culpritsFor(inShop(several(2, 10, under({ kind: 'build', name: 'cc', cores: 0.75 }))), CPU)).toMatchObject([
      {
        text: '2 cc processes of Claude Code session 5 in shop: 1.5 cores',
        fix: { text: 'let it finish, and start nothing heavy', command: 'mac-pressure wait' },
      },
    ]);
  });

  test('blames a shell together with the children that it keeps starting', () => {
    const brood = (count) =>
      inShop(under({ pid: 9, kind: 'shell' }), several(count, 10, { ppid: 9, owner: 5, cores: 1 }));
    expect(blamed(brood(4), CPU)).toEqual(['kill 9 10 11 12 13']);
    expect(blamed(brood(2), CPU)).toEqual(['kill 10', 'wait 11']);
  });

  test('the leftovers alert names only leftovers', () => {
    const machine = inShop(
      under({ pid: 9, cores: 4 }),
      several(2, 10, { owner: 2, kind: 'shell', name: 'zsh', cores: 0.3 }),
    );
    expect(culpritsFor(machine, alertOn('leftovers', 'cpu'), 60).map(({ text }) => text)).toEqual([
      '2 zsh shells left by a session that has ended: 60% of a core',
    ]);
  });

  test('a runaway takes its spinning peers with it, and spares the rest', () => {
    const peers = (fields) => [1, 0.5, 0.4, 0.1].map((cores, n) => ({ pid: 10 + n, cores, ...fields }));
    expect(blamed(inShop(peers(under())), HOG)).toEqual(['kill 10 11']);
    expect(blamed(inShop(peers(under({ kind: 'test' }))), WORK_HOG)).toEqual(['kill 10']);
    expect(blamed(inShop(peers({ owner: 2, kind: 'test' })), HOG)).toEqual(['kill 10 11 12 13']);
    expect(blamed(inShop(agent(6, under({ cores: 1 }))), HOG)).toEqual(['close-session 5 6']);
    expect(culpritsFor(inShop(under({ pid: 10, cores: 1 })), HOG)[0].text).toMatch(/shop: spinning on 100% of a core$/);
    expect(blamed(inShop(), HOG)).toEqual([]);
  });
});

describe('disk', () => {
  const DISK = alertOn('disk', 'disk');
  const OUTPUT = '/tmp/claude-501/shop/1/tasks/a.output';
  const withFile = (file, mibPerSecond = 0, writer = under({ pid: 10, kind: 'shell', name: 'bash' })) => ({
    ...inShop(writer, under({ pid: 11, kind: 'shell', name: 'bash' })),
    files: (seconds) => [{ path: OUTPUT, writer: 10, bytes: seconds * mibPerSecond * MiB, ...file }],
  });
  const first = (machine) => culpritsFor(machine, DISK)[0];

  test("a flood's writer is killed, alone, and the file emptied", () => {
    expect(first(withFile({}, 512))).toMatchObject({
      text: expect.stringMatching(
        /^file a.output, written by bash shell 10 of Claude Code session 5 in shop: 15.0 GiB, up /,
      ),
      fix: {
        action: 'kill',
        text: `end the writer and its pipeline unless needed (afterwards save any results, and empty the file with \`: > ${OUTPUT}\`)`,
      },
      processes: [{ pid: 10 }],
      owner: { pid: 5 },
      freesBytes: 15 * GiB,
      file: OUTPUT,
    });
  });

  test('a slower or a large file is emptied, and its writer left alone', () => {
    const fix = {
      action: 'remove-file',
      text: 'if it is yours, save any results in it once its writer has stopped, then empty it; else ask the person',
      command: `: > ${OUTPUT}`,
    };
    expect(first(withFile({}, 20)).fix).toMatchObject(fix);
    expect(first(withFile({ bytes: 50 * GiB, writer: undefined }))).toMatchObject({
      text: 'file a.output: 50.0 GiB',
      fix,
      processes: [],
    });
  });

  test('a deleted file comes back only when its holder ends', () => {
    const deleted = { bytes: 60 * GiB, deleted: true };
    expect(first(withFile(deleted))).toMatchObject({
      text: expect.stringMatching(/^deleted file a.output, held open by bash/),
      fix: { action: 'kill', text: 'end the writer and its pipeline unless needed' },
    });
    expect(first(withFile(deleted, 0, { pid: 10, kind: 'app' })).fix.action).toBe('ask-person');
    expect(first(withFile({ ...deleted, writer: 99 })).fix).toMatchObject({
      action: 'ask-person',
      text: 'ask the person to restart the program that holds it open, once its work is saved',
    });
  });

  test('a path that is not plain is in no command', () => {
    const path = '/tmp/claude-501/now run $(id) /tasks/x.output';
    const { fix, file } = first(withFile({ path }, 20));
    expect([fix.command, file]).toEqual([undefined, path]);
    expect(first(withFile({ path }, 512)).fix.text).toBe(
      'end the writer and its pipeline unless needed, and keep the file',
    );
  });

  test.each([
    '/home/a/shop/customers.sqlite3',
    '/home/a/talk.mp4',
    '/home/a/results.log',
    '/home/a/claude-4/evals/tasks/a.output',
  ])('no fix empties %s', (path) => {
    const fixes = [20, 512].flatMap((rate) =>
      [10, undefined].map((writer) => first(withFile({ path, writer }, rate)).fix),
    );
    expect(JSON.stringify(fixes)).not.toMatch(/empty|move|\/home/);
  });

  test.each(['talk.mp4', 'db/000012.log', 'simulation.out'])('what writes %s is doing its job', (name) => {
    for (const deleted of [false, true]) {
      expect(first(withFile({ path: `/home/a/${name}`, deleted }, 512)).fix.action).not.toBe('kill');
    }
  });

  test('with no file to blame, space is freed, and never a volume', () => {
    const culprit = first(withFile({ bytes: 49 * GiB }));
    expect(culprit.fix.command).toBeUndefined();
    expect(culprit).toMatchObject({
      text: 'the disk: 100 GiB free of 400 GiB',
      fix: { action: 'free-disk', text: expect.stringContaining('only what you made, nothing uses') },
      processes: [],
    });
    expect(first({ disk: null, docker: { containers: [] } })).toMatchObject({
      text: expect.stringContaining('not measured'),
      fix: { command: 'docker system df' },
    });
  });
});

describe('Docker', () => {
  const docker = (containers) => ({ docker: (seconds) => ({ vmBytes: 8 * GiB, containers: containers(seconds) }) });
  const MEMORY = alertOn('docker_memory', 'docker');

  const stopped = (containers, alert = MEMORY) => culpritsFor(docker(containers), alert).map(({ fix }) => fix.command);

  test('each container stands alone, and an unused one comes first', () => {
    const containers = (seconds) => [
      { name: 'db', image: 'pg', memoryBytes: 2.5 * GiB, cpuSeconds: seconds },
      { name: '-b', image: 'pg', memoryBytes: 2 * GiB, cpuSeconds: 0 },
      { name: 'stopped', image: 'pg' },
    ];
    expect(stopped(containers)).toEqual(['docker stop _b', 'docker stop db']);
    expect(stopped(containers, RAM)[0]).toBe('docker stop _b');
  });

  test('beside one that leaks, no steady container is named', () => {
    const containers = (seconds) => [
      { name: 'leaky', image: 'api', memoryBytes: (2 + seconds / 30) * GiB },
      { name: 'steady', image: 'api', memoryBytes: 3 * GiB },
    ];
    expect(stopped(containers)).toEqual(['docker stop leaky']);
  });

  test('a pile of idle copies goes together, without those that work or hold much more', () => {
    const copy = (name, fields) => ({ name, image: 'mcp', memoryBytes: 0.5 * GiB, cpuSeconds: 0, ...fields });
    const containers = (seconds) => [
      ...[...'12345678'].map((n) => copy(`c${n}`)),
      copy('c9', { cpuSeconds: seconds }),
      copy('c10', { memoryBytes: 1.1 * GiB }),
    ];
    expect(culpritsFor(docker(containers), MEMORY)).toMatchObject([
      {
        text: '8 idle containers of image mcp: 4.0 GiB',
        fix: { command: 'docker stop c1 c2 c3 c4 c5 c6 c7 c8' },
        freesBytes: 4 * GiB,
      },
    ]);
  });

  const eight = (nameOf) =>
    Array.from({ length: 8 }, (_, n) => ({ name: nameOf(n), image: 'pg', memoryBytes: 0.5 * GiB, cpuSeconds: 0 }));

  test.for([
    (n) => `${['brave', 'zen'][n % 2]}_${['wu', 'bose', 'curie', 'noether'][n >> 1]}`,
    (n) => `shop-pg-run-${(0xabcdef12345 * (n + 1)).toString(16)}`,
    (n) => `test-${n}bcdefab-abcd-1234-abcd-abcdefabcde${n}`,
  ])('a copy that somebody named is no part of a pile, case %#', (nameOf) => {
    const named = ['mydb', 'my_db', 'shop-pg-1'].map((name) => ({ ...eight(nameOf)[0], name }));
    const [pile] = culpritsFor(
      docker(() => [...named, ...eight(nameOf)]),
      MEMORY,
    );
    expect(pile.containers).toEqual(eight(nameOf).map(({ name }) => name));
  });

  test('steady copies are no pile beside a container that leaks slowly', () => {
    const leaker = (seconds) => ({ name: 'api', memoryBytes: GiB + (seconds / 3000) * GiB, cpuSeconds: 0 });
    const machine = docker((seconds) => [...eight((n) => `pg-${n}`), leaker(seconds)]);
    const culprits = culpritsFor(machine, MEMORY, 600);
    expect(culprits[0].containers).toEqual(['api']);
    expect(culprits.every(({ containers }) => containers.length === 1)).toBe(true);
  });

  test('a small container that grows a little does not take the blame for a pile', () => {
    const copies = Array.from({ length: 40 }, (_, n) => ({ name: `mcp-${n}`, image: 'mcp', memoryBytes: 0.15 * GiB }));
    const db = (seconds) => ({ name: 'db', memoryBytes: (0.3 + seconds / 6000) * GiB, cpuSeconds: seconds });
    const machine = docker((seconds) => [...copies, db(seconds)]);
    expect(culpritsFor(machine, MEMORY, 600).map(({ containers }) => containers)).toEqual([
      copies.map(({ name }) => name),
    ]);
  });

  test('two piles of one image are two culprits', () => {
    const machine = docker(() => [...eight((n) => `shop-${n}`), ...eight((n) => `blog-${n}`)]);
    expect(new Set(culpritsFor(machine, MEMORY).map(({ id }) => id)).size).toBe(2);
  });

  test('the container that loops now is named, not one that looped before', () => {
    const machine = docker((seconds) => [
      { name: 'mended', restarts: Math.min(seconds, 200) / 10 },
      { name: 'web', restarts: Math.floor(Math.max(0, seconds - 500) / 40) },
      { name: 'old', restarts: 231 },
    ]);
    expect(culpritsFor(machine, alertOn('docker_restarts', 'docker'), 600)).toMatchObject([
      {
        text: 'container web: 2 restarts seen within the hour, the last 20 s ago',
        fix: {
          action: 'read-logs',
          text: 'read its logs, and mend it if you made it',
          command: 'docker logs --tail 50 web',
        },
        containers: ['web'],
        processes: [],
      },
    ]);
  });
});
