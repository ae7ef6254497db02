import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { readLeases } from '../../src/admission/ledger.ts';
import { commandKey, learnedBytes, recordPeak } from '../../src/admission/peaks.ts';
import { readQueue } from '../../src/admission/queue.ts';
import { GiB, MiB } from '../../src/core/units.ts';
import { readProcess } from '../../src/process/identity.ts';
import { processTable } from '../../src/process/table.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { tryReadText } from '../../src/store/files.ts';
import { tryLock } from '../../src/store/lock.ts';
import { lasting, lit, roomWith } from '../admission/builders.ts';
import {
  detaching,
  GROWING,
  holding,
  isAlive,
  isStopped,
  untilSays,
  waiter,
  workshop,
} from '../admission/real-processes.ts';
import { needs } from '../support/needs.ts';
import { BIN, startProcess } from '../support/sandbox.ts';
import { openTerminal } from '../support/terminal.ts';
import { until } from '../support/until.ts';

const sh = (script, ...options) => ['run', ...options, '--', 'sh', '-c', script];
const letGo = (box, name) => writeFileSync(box.path(`${name}.go`), '');

describe('passes through', () => {
  test('streams, arguments, the environment and the exit code, with the monitor down', async () => {
    const box = workshop();
    const script = `process.stdin.pipe(process.stdout); console.error(process.argv[1], process.env.GIVEN); process.exitCode = 42`;
    const args = ['run', process.execPath, '-e', script, '--', '--memory $x'];
    const result = await box.run(args, { input: 'in', env: { GIVEN: 'c' } });
    expect(result).toMatchObject({ stdout: 'in', stderr: '--memory $x c', exitCode: 42 });
    expect(readQueue(box.home)).toEqual([]);
  });

  test('a descriptor that an argument names', async () => {
    const box = workshop();
    const result = await execa('sh', ['-c', `echo text | '${BIN}' run -- cat /dev/fd/7 7<&0`], { env: box.env });
    expect(result.stdout).toBe('text');
  });

  test.for([
    [['run', '--', 'no-such-program'], 127, 'no-such-program: command not found'],
    [['run', '--', '/etc/passwd'], 126, 'Permission denied'],
    [['run'], 64, 'needs a command'],
    [['run', '--memory', 'lots', '--', 'true'], 64, 'Use a size'],
  ])('%j exits %d', async ([args, exitCode, text]) => {
    expect(await workshop().run(args)).toMatchObject({ exitCode, stderr: expect.stringContaining(text) });
  });

  test.for(['TERM', 'KILL', 'PIPE', 'USR1'])('death by %s', async (name) => {
    expect(await workshop().run(sh(`kill -${name} $$`))).toMatchObject({ signal: `SIG${name}`, stderr: '' });
  });

  test.for(['INT', 'TERM', 'HUP', 'USR1'])('%s, to the job', async (name) => {
    const box = workshop();
    const run = box.start(sh(`trap 'exit 9' ${name}; ${waiter('job')}`));
    await box.pidIn('job');
    run.kill(`SIG${name}`);
    expect(await run.exited).toEqual([9, null]);
  });
});

test('what the command leaves in the background lives on, and its lease ends with it', async () => {
  const box = workshop({ run: { budget: '1GiB' } });
  const script = `sleep 60 >/dev/null 2>&1 & echo $! > child; ${detaching('daemon')}`;
  expect((await box.run(sh(script, '--memory', '1GiB'))).exitCode).toBe(0);
  expect((await Promise.all(['child', 'daemon'].map(box.pidIn))).map(isAlive)).toEqual([true, true]);
  expect((await box.run(sh('true', '--memory', '1GiB', '--timeout', '0'))).exitCode).toBe(0);
});

test.for(['no-such-node', '/usr/bin/false'])('with %s for Node, it says so and runs the command', async (node) => {
  const result = await workshop().run(sh('exit 4', '--memory=1GiB'), { env: { MAC_PRESSURE_NODE: node } });
  expect(result).toMatchObject({ exitCode: 4, stderr: expect.stringContaining('the command runs without it') });
});

describe('the gate', () => {
  test('waits out RED, saying so, and gives up with 75', async () => {
    const box = workshop();
    box.publish(lasting(lit('RED')));
    const refused = await box.run(sh('echo ran', '--timeout', '0.3'));
    expect(refused).toMatchObject({ exitCode: 75, stdout: '', stderr: expect.stringMatching(/not admitted.*RED/) });
    const run = box.start(sh('echo ran'));
    await untilSays(run, 'waiting up to 10 min: the light is RED');
    expect(readQueue(box.home)).toMatchObject([{ state: 'waiting', pid: run.pid }]);
    box.publish(lit('YELLOW'));
    expect(await run.exited).toEqual([0, null]);
  });

  test('refuses at once when there is no room and no time', async () => {
    expect((await workshop({ run: { minAvailable: '9000GiB' } }).run(sh('true', '--timeout', '0'))).exitCode).toBe(75);
  });

  test('waits while the lock is busy', async () => {
    const box = workshop();
    const lock = tryLock(box.home.leasesLock);
    expect(await box.run(sh('echo ran', '--timeout', '0'))).toMatchObject({ exitCode: 75, stdout: '' });
    const run = box.start(sh('true'));
    await untilSays(run, `held by process ${process.pid}`);
    lock.release();
    expect(await run.exited).toEqual([0, null]);
  });

  test('a signal ends a wait, and one that the caller ignores does not open the gate', async () => {
    const box = workshop();
    box.publish(lasting(lit('RED')));
    const run = startProcess('nohup', [BIN, ...sh('echo ran')], { env: box.env, detached: true });
    await untilSays(run, 'waiting');
    process.kill(-run.pid, 'SIGHUP');
    await until('a second wait', () => run.output().match(/waiting up/g).length === 2);
    const closed = once(run, 'close');
    run.kill('SIGINT');
    expect([await closed, run.output().includes('ran\n'), readQueue(box.home)]).toEqual([[null, 'SIGINT'], false, []]);
  });

  test('lets waiters into the budget in turn', async () => {
    const box = workshop({ run: { budget: '1GiB' } });
    box.publish(lasting({ source: 'trace', room: roomWith() }));
    const runs = [box.start(sh(waiter('first'), '--memory', '50GiB'))];
    await box.pidIn('first');
    for (const name of ['a', 'b', 'c']) {
      runs.push(box.start(sh(`echo ${name} >> order; sleep 0.2; echo ${name} >> order`, '--memory', '600MB')));
      await untilSays(runs.at(-1), 'waiting');
    }
    letGo(box, 'first');
    await Promise.all(runs.map((run) => run.exited));
    expect(box.read('order')).toBe('a\na\nb\nb\nc\nc\n');
  });

  test.for(['', 'env -u MAC_PRESSURE_RUN'])('never holds a nested run, or counts it twice (%s)', async (prefix) => {
    const box = workshop({ run: { budget: '1GiB' } });
    const inner = `${prefix} '${BIN}' run --memory 1GiB --timeout 0 -- sh -c '${waiter('inner')}'`;
    const run = box.start(sh(inner, '--memory', '1GiB'));
    await box.pidIn('inner');
    expect(readQueue(box.home)).toMatchObject([{ pid: run.pid }]);
    letGo(box, 'inner');
    expect(await run.exited).toEqual([0, null]);
  });

  test('a quick failure does not lower a learned peak', async () => {
    const box = workshop();
    const argv = ['sh', '-c', 'sleep 0.5; exit 1'];
    const key = commandKey(box.home, realpathSync(box.userHome), argv);
    for (const bytes of [GiB, 1, 1, 1, 1]) recordPeak(box.home, key, bytes);
    await box.run(['run', '--', ...argv]);
    await until('the release', () => JSON.parse(box.read('.mac-pressure/state/leases.json')).leases.length === 0);
    expect(learnedBytes(box.home, key)).toBeGreaterThan(GiB);
  });

  test('admits on the learned peak, and stores no command line', async () => {
    const box = workshop();
    const args = sh(`: s3cret; "$0" "$@" & ${waiter('job')}`).concat(holding(150));
    box.start(args);
    await until('the peak', () => readQueue(box.home)[0]?.heldBytes > 150 * MiB);
    const files = () =>
      readdirSync(box.home.root, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
    const stored = () => files().map((it) => readFileSync(join(it.parentPath ?? it.path, it.name), 'utf8'));
    letGo(box, 'job');
    await until('the peak to be stored', () => existsSync(box.home.peaks));
    box.publish(lasting(lit('RED')));
    await untilSays(box.start(args), 'waiting');
    expect(readQueue(box.home)[0].expectedBytes).toBeGreaterThan(165 * MiB);
    expect(readQueue(box.home)[0].expectedBytes).toBeLessThan(GiB);
    expect(
      (
        await until('a quiet moment', () =>
          Promise.resolve()
            .then(stored)
            .catch(() => false),
        )
      ).join(),
    ).not.toContain('s3cret');
  });

  test('in a home that cannot be written, says so, waits on the light alone, and runs', async () => {
    const box = workshop({ run: { minAvailable: '9000GiB' } });
    rmSync(box.home.state, { recursive: true, force: true });
    writeFileSync(box.home.state, '');
    box.publish(lasting(lit('RED')));
    const run = box.start(sh('sleep 0.3; exit 5'));
    await untilSays(run, 'the light is RED');
    expect(run.output()).toMatch(/cannot take a lease .* waiting on the light alone/);
    box.publish({});
    expect(await run.exited).toEqual([5, null]);
  });

  test('names a broken config, and goes on with the default limits', async () => {
    const box = workshop();
    box.writeConfig('run: { budgte: 1GiB }');
    box.publish(lasting({ source: 'trace', room: roomWith() }));
    const stderr = expect.stringMatching(/config.yaml:1.*did you mean budget.*last good config/s);
    expect(await box.run(sh('exit 4'))).toMatchObject({ exitCode: 4, stderr });
  });
});

describe('the watchdog', () => {
  test('stops a tree that passes its line, which cannot pass for a success', async () => {
    const box = workshop();
    const result = await box.run(
      sh('trap "exit 0" TERM; "$0" "$@" & "$0" "$@"; true', '--max-memory', '250MB').concat(holding(130)),
    );
    expect(result).toMatchObject({
      signal: 'SIGKILL',
      stderr: expect.stringMatching(/emergency stop: .*line of 250 MiB/),
    });
    expect(readEvents(box.home)).toMatchObject([{ type: 'emergency-stop' }]);
  });

  test('stops nothing for a RED, though the job is its top culprit', async () => {
    const box = workshop();
    const run = box.start(sh(waiter('job')));
    const processes = [readProcess(await box.pidIn('job'))];
    const culprit = { id: 'c', resource: 'memory', text: '', fix: { action: 'ask-person', text: 'Look.' }, processes };
    const { at } = box.publish(lasting({ ...lit('RED'), culprits: [culprit] }));
    const seenAt = () => JSON.parse(box.read('.mac-pressure/state/leases.json')).leases[0].seenAt;
    await until('several looks', () => seenAt() > at + 1000);
    letGo(box, 'job');
    expect(await run.exited).toEqual([0, null]);
  });

  const BUDGET = { run: { budget: '200MiB' } };

  async function pausedPair(box) {
    const old = box.start(sh(waiter('old')));
    const oldPid = await box.pidIn('old');
    const young = box.start(sh(`${detaching('daemon')} 60000 & ${GROWING} ${waiter('young')}`));
    const pids = await Promise.all(['young', 'daemon'].map(box.pidIn));
    box.grow();
    await untilSays(young, 'paused the job');
    expect(isStopped(oldPid)).toBe(false);
    return { old, young, pids };
  }

  test('pauses the youngest, and resumes it when the other ends', async () => {
    const box = workshop(BUDGET);
    const { young, pids } = await pausedPair(box);
    await until('the pause', () => pids.every(isStopped));
    for (const name of ['young', 'old']) letGo(box, name);
    expect(await young.exited).toEqual([0, null]);
  });

  test.for(['SIGKILL', 'SIGTERM'])('leaves nothing paused when it gets %s', async (name) => {
    const { young, pids } = await pausedPair(workshop(BUDGET));
    young.kill(name);
    await until('the job to end, and its daemon to go on', () => !isAlive(pids[0]) && !isStopped(pids[1]));
  });

  test('when its watcher is killed, a paused job goes on to its end', async (context) => {
    needs(context, process.platform === 'linux', 'Linux');
    const box = workshop(BUDGET);
    const { young, pids } = await pausedPair(box);
    const { id } = readLeases(box.home).at(-1);
    const watches = ({ pid }) => tryReadText(`/proc/${pid}/environ`)?.includes(`"id":"${id}"`);
    process.kill(processTable.list().find(watches).pid, 'SIGKILL');
    await until('the resume', () => !pids.some(isStopped));
    letGo(box, 'young');
    expect(await young.exited).toEqual([0, null]);
  });
});

test('on a terminal, the job reads it and hears Ctrl-Z and one Ctrl-C', async (context) => {
  const box = workshop();
  const { type, press, shows } = openTerminal(context, box.env, { columns: 200 });
  type(`cd '${box.userHome}'`);
  writeFileSync(
    box.path('job.cjs'),
    `const fs = require('fs');
    let heard = 0;
    process.on('SIGINT', () => console.log('interrupt', ++heard)).on('SIGTERM', () => process.exit(10 + heard));
    fs.writeFileSync('job', process.pid + '\\n');
    new (require('tty').ReadStream)(fs.openSync('/dev/tty', 'r')).on('data', (line) => console.log('read ' + line));`,
  );

  type(`'${BIN}' run -- '${process.execPath}' job.cjs`);
  const job = await box.pidIn('job');
  type('one');
  await shows(/read one/);
  press('C-z');
  await shows(/Stopped|Suspended/);
  await until('its lease to make way', () => readLeases(box.home)[0].isSuspended);
  type('fg');
  await until('the resume', () => !isStopped(job));
  press('C-c');
  await shows(/interrupt 1/);
  type('two');
  await shows(/read two/);
  process.kill(job, 'SIGTERM');
  await until('the end', () => !isAlive(job));
  type('echo "code $?"');
  await shows(/code 11/);

  // The rest of a pipeline shares the group, and is not the job's.
  const script = `(sleep 60 & echo $! > orphan); ${waiter('top')}; '${process.execPath}' -e "x = Buffer.alloc(2e8, 1); setTimeout(Date, 6e4)"`;
  writeFileSync(box.path('top.sh'), script);
  type(`'${BIN}' run --max-memory 100MB -- sh top.sh | sh -c '${waiter('pager')}'`);
  const [top, orphan, pager] = await Promise.all(['top', 'orphan', 'pager'].map(box.pidIn));
  letGo(box, 'top');
  await until('the job to end', () => !isAlive(top) && !isAlive(orphan));
  expect(isAlive(pager)).toBe(true);
});
