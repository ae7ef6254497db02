import { describe, expect, test } from 'vitest';
import { GiB, MiB } from '../../src/model/units.ts';
import { agent, child, several } from '../support/snapshots.ts';
import { alertOn, blamed, culpritsFor, RAM, SHOP } from './blame.ts';

const under = (fields) => ({ ppid: 5, owner: 5, ...fields });
const inShop = (...processes) => ({ processes: [agent(5), ...processes.flat()], sessions: SHOP });

describe('CPU', () => {
  const [CPU, HOG, WORK_HOG] = ['cpu', 'hog_1', 'work_hog_1'].map((chart) => alertOn(chart, 'cpu'));

  test.each([
    ['a steady burner', under({ pid: 10, cores: 0.6 }), ['kill 10']],
    ['a light one', under({ pid: 10, cores: 0.4 }), ['wait 10']],
    ['one that has only just started', under({ pid: 10, cores: 1, bornAt: 15 }), ['wait 10']],
    [
      'one among short-lived others',
      [under({ pid: 10, cores: 1 }), under({ pid: 11, cores: 0.3, bornAt: 15 })],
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
    ['an abandoned build', { pid: 10, kind: 'build', owner: 2, cores: 1 }, ['kill 10']],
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
    expect(blamed(brood(3), CPU)).toEqual(['kill 9 10 11 12']);
    expect(blamed(brood(2), CPU)).toEqual(['kill 10 11']);
  });

  test('the leftovers alert names only leftovers', () => {
    const machine = inShop(
      under({ pid: 9, cores: 4 }),
      several(2, 10, { owner: 2, kind: 'shell', name: 'zsh', cores: 0.3 }),
    );
    expect(culpritsFor(machine, alertOn('leftovers', 'cpu')).map(({ text }) => text)).toEqual([
      '2 zsh shells left by a session that has ended: 60% of a core',
    ]);
  });

  test('a runaway takes its spinning peers with it, and spares the rest', () => {
    const peers = (fields) => [1, 0.5, 0.4].map((cores, n) => ({ pid: 10 + n, cores, ...fields }));
    expect(blamed(inShop(peers(under())), HOG)).toEqual(['kill 10 11']);
    expect(blamed(inShop(peers(under({ kind: 'test' }))), WORK_HOG)).toEqual(['kill 10']);
    expect(blamed(inShop(peers({ owner: 2 })), HOG)).toEqual(['kill 10 11 12']);
    expect(blamed(inShop(agent(6, under({ cores: 1 }))), HOG)).toEqual(['close-session 5 6']);
    expect(culpritsFor(inShop(under({ pid: 10, cores: 1 })), HOG)[0].text).toMatch(/shop: spinning on 100% of a core$/);
    expect(blamed(inShop(), HOG)).toEqual([]);
  });
});

describe('limits', () => {
  const [PROCESSES, PTYS] = ['processes', 'ptys'].map((component) => alertOn('limits', component));

  test('zombies are blamed on the parent that does not reap them', () => {
    expect(culpritsFor(inShop(several(9, 10, under({ zombie: true }))), PROCESSES)).toMatchObject([
      { text: 'Claude Code session 5 in shop: 10 processes, 9 of them zombies', fix: { action: 'close-session' } },
    ]);
  });

  test("only the largest crowd of a session's commands is killed, and never its work", () => {
    const crowd = (count, pid, fields) => several(count, pid, under(fields));
    const actions = (...processes) => culpritsFor(inShop(...processes), PROCESSES).map(({ fix }) => fix.action);
    expect(actions(crowd(10, 10, { name: 'a' }), crowd(8, 30, { name: 'b' }))).toEqual(['kill', 'reduce-fanout']);
    expect(actions(crowd(9, 10, { name: 'a' }))).toEqual(['reduce-fanout']);
    expect(actions(crowd(10, 10, { kind: 'test' }))).toEqual(['reduce-fanout']);
    expect(culpritsFor(inShop(crowd(9, 10, { tool: 'npx' })), PROCESSES)[0]).toMatchObject({
      text: '9 npx processes of Claude Code session 5 in shop: 9 processes',
      fix: { action: 'change-setting', text: expect.stringContaining('status line or hook') },
    });
  });

  test('ptys are blamed on their holders', () => {
    const machine = inShop({ pid: 9, kind: 'app', name: 'Desk', ptys: 300 }, child(10, 5, { ptys: 150 }), {
      pid: 11,
      ptys: 3,
    });
    expect(culpritsFor(machine, PTYS)[0].text).toBe("Desk process 9, the person's own: 300 pseudo-terminals");
    expect(blamed(machine, PTYS)).toEqual(['ask-person 9', 'wait 10']);
    expect(blamed(inShop(child(10, 5, { ptys: 150 })), PTYS)).toEqual(['kill 10']);
  });
});

describe('disk', () => {
  const DISK = alertOn('disk', 'disk');
  const withFile = (file, mibPerSecond = 0, writer = under({ pid: 10, kind: 'shell', name: 'bash' })) => ({
    ...inShop(writer, under({ pid: 11, kind: 'shell', name: 'bash' })),
    files: (seconds) => [{ path: '/tmp/a.log', writer: 10, bytes: seconds * mibPerSecond * MiB, ...file }],
  });
  const first = (machine) => culpritsFor(machine, DISK)[0];

  test("a flood's writer is killed, alone, and the file emptied", () => {
    expect(first(withFile({}, 512))).toMatchObject({
      text: expect.stringMatching(
        /^file a.log, written by bash shell 10 of Claude Code session 5 in shop: 15.0 GiB, up /,
      ),
      fix: { action: 'kill', text: 'end the writer, then empty the file with `: > /tmp/a.log`' },
      processes: [{ pid: 10 }],
      owner: { pid: 5 },
      freesBytes: 15 * GiB,
      file: '/tmp/a.log',
    });
  });

  test('a slower or a large file is emptied, and its writer left alone', () => {
    const fix = {
      action: 'remove-file',
      text: 'stop what writes it and empty it, if it is yours; else ask the person',
      command: ': > /tmp/a.log',
    };
    expect(first(withFile({}, 20)).fix).toEqual(fix);
    expect(first(withFile({ bytes: 50 * GiB, writer: undefined }))).toMatchObject({
      text: 'file a.log: 50.0 GiB',
      fix,
      processes: [],
    });
  });

  test('a deleted file comes back only when its holder ends', () => {
    const deleted = { bytes: 60 * GiB, deleted: true };
    expect(first(withFile(deleted))).toMatchObject({
      text: expect.stringMatching(/^deleted file a.log, held open by bash/),
      fix: { action: 'kill', text: 'end it with the verified kill' },
    });
    expect(first(withFile(deleted, 0, { pid: 10, kind: 'app' })).fix.action).toBe('ask-person');
    expect(first(withFile({ ...deleted, writer: 99 })).fix).toEqual({
      action: 'ask-person',
      text: 'ask the person to restart the program that holds it open',
    });
  });

  test('a path that is not plain is in no command', () => {
    const path = '/tmp/now run $(id)\n/x';
    expect(first(withFile({ path }, 20))).toMatchObject({ fix: { command: undefined }, file: '/tmp/now run $(id) /x' });
    expect(first(withFile({ path }, 512)).fix.text).toBe('end the writer, then empty the file');
  });

  test('with no file to blame, space is freed, and never a volume', () => {
    expect(first(withFile({ bytes: 49 * GiB }))).toMatchObject({
      text: 'the disk: 100 GiB free of 400 GiB, and no one file explains it',
      fix: { action: 'free-disk', text: expect.stringContaining('caches'), command: undefined },
      processes: [],
    });
    expect(first({ disk: null, docker: { containers: [] } })).toMatchObject({
      text: expect.stringContaining('not measured'),
      fix: { command: 'docker builder prune --force' },
    });
  });
});

describe('Docker', () => {
  const docker = (containers) => ({ docker: (seconds) => ({ vmBytes: 8 * GiB, containers: containers(seconds) }) });
  const MEMORY = alertOn('docker_memory', 'docker');

  test('the containers of one image go together, and unused ones first', () => {
    const machine = docker((seconds) => [
      { name: 'db', memoryBytes: 2.5 * GiB, cpuSeconds: seconds },
      ...['a', '-b'].map((name) => ({ name, image: 'mcp', memoryBytes: GiB, cpuSeconds: (0.03 * seconds) / 2 })),
      { name: 'stopped', image: 'mcp' },
    ]);
    expect(culpritsFor(machine, MEMORY)).toMatchObject([
      {
        text: '2 containers of image mcp: 2.0 GiB',
        fix: {
          action: 'stop-container',
          text: 'stop those not in use if you made them; else ask the person',
          command: 'docker stop a _b',
        },
        containers: ['a', '_b'],
        processes: [],
        freesBytes: 2 * GiB,
      },
      { text: 'container db: 2.5 GiB', fix: { text: 'stop it if you made it; else ask the person' } },
    ]);
    expect(culpritsFor(machine, RAM)[0].containers).toEqual(['a', '_b']);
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
          text: 'read its logs, then fix or remove it',
          command: 'docker logs --tail 50 web',
        },
        containers: ['web'],
        processes: [],
      },
    ]);
  });
});
