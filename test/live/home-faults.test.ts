import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { VERDICT_LIFE_MS } from '../../src/core/verdict.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { readVerdict } from '../../src/store/light/read-verdict.ts';
import { runningMonitor } from '../../src/store/lock.ts';
import {
  collectLights,
  ENGINES,
  litBy,
  needsEngine,
  ruleFor,
  startMonitor,
  useOnlyRules,
  verdictWhen,
} from '../support/monitor.ts';
import { needs } from '../support/needs.ts';
import { BIN, sandbox, startProcess } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

/** A monitor whose home is a small disk of its own, in a private mount namespace. Its rules are outside. */
async function monitorOnSmallDisk(context, engine = 'builtin', rule = ruleFor('GREEN')) {
  needsEngine(context, engine);
  needs(context, spawnSync('unshare', ['-Urm', 'true']).status === 0, 'mount namespaces');
  const box = sandbox();
  const rules = join(box.userHome, 'rules');
  useOnlyRules(rules, rule);
  mkdirSync(box.home.root);
  const env = { ...box.env, BIN, DISK: box.home.root, RULES: rules };
  const shell = startProcess('unshare', ['-Urm', 'sh'], { env, stdio: 'pipe' });
  onTestFinished(async () => {
    shell.stdin.end('kill $monitor; wait\n');
    await shell.exited;
  });
  let count = 0;
  const inside = (command) => {
    const mark = new RegExp(`^done ${++count} (\\d+)$`, 'm');
    shell.stdin.write(`${command}\necho "done ${count} $?"\n`);
    return until(command, () => mark.exec(shell.output())?.[1]).then(Number);
  };
  const start = () => inside(`"$BIN" start --engine ${engine} </dev/null & monitor=$!`);
  expect(await inside('mount -t tmpfs -o size=16m none "$DISK" && ln -s "$RULES" "$DISK/health.d"')).toBe(0);
  await start();
  const home = homeAt(`/proc/${shell.pid}/root${box.home.root}`);
  await verdictWhen(home, 'GREEN');
  const setLight = (light) => writeAtomically(join(rules, 'test.conf'), ruleFor(light));
  return { home, inside, start, setLight, output: shell.output };
}

test('a full disk stops neither the monitor nor its restart', async (context) => {
  const { home, inside, start, setLight } = await monitorOnSmallDisk(context);
  // The monitor frees a block whenever it replaces a file, so one filling may not be enough.
  const fill = () =>
    until('a full disk', async () => {
      await inside('cat /dev/zero >> "$DISK/filler"');
      return statfsSync(home.root).bavail === 0;
    });
  const seen = collectLights(home);
  for (const light of ['YELLOW', 'RED', 'GREEN', 'RED']) {
    await fill();
    setLight(light);
    const { change } = await verdictWhen(home, light);
    await until('the light file', () =>
      new RegExp(`^${light} \\d+ \\d+ ${change}\n`).test(readFileSync(home.light, 'utf8')),
    );
  }
  expect(seen).not.toContain('UNKNOWN');

  expect(await inside('kill $monitor; wait $monitor')).toBe(0);
  expect(readVerdict(home.verdict).fault.cause).toBe('the monitor was stopped');
  await fill();
  await start();
  await verdictWhen(home, 'RED');
});

test('Netdata reports the very disk that it lives on as full, and as free again', async (context) => {
  const rule = ruleFor('RED').replace('.ram', '.disk').replace('$used', '$free').replace('> 0', '< 0.001');
  const { home, inside } = await monitorOnSmallDisk(context, 'netdata', rule);
  await inside('cat /dev/zero > "$DISK/filler"');
  await verdictWhen(home, litBy('RED', 'netdata'));
  await inside('rm "$DISK/filler"');
  await verdictWhen(home, 'GREEN');
});

test('in a read-only home the verdict expires, the monitor says why, and it comes back', async (context) => {
  const { home, inside, setLight, output } = await monitorOnSmallDisk(context);
  await until('a moment without a write', async () => (await inside('mount -o remount,bind,ro "$DISK"')) === 0);
  setLight('RED');
  await until('the log line', () => output().includes('The verdict cannot be written (EROFS)'));
  expect(readVerdict(home.verdict, Date.now() + VERDICT_LIFE_MS).light).toBe('UNKNOWN');
  expect(await inside('"$BIN" snooze test')).toBe(77);
  expect(await inside('MAC_PRESSURE_HOME="$DISK/other" "$BIN" start')).toBe(65);
  await inside('mount -o remount,bind,rw "$DISK"');
  await verdictWhen(home, 'RED');
});

test.for(ENGINES)('on %s, a deleted home is made again, with its lock', async (engine, context) => {
  needsEngine(context, engine);
  const box = sandbox();
  const monitor = await startMonitor(box, 'RED', engine);
  renameSync(box.home.root, join(box.userHome, 'deleted'));
  await until('a new verdict', () => existsSync(box.home.verdict) && readVerdict(box.home.verdict).change);
  await until('the lock', () => runningMonitor(box.home)?.pid === monitor.pid);
  useOnlyRules(box.home.rules, ruleFor('YELLOW'));
  await verdictWhen(box.home, ({ light, reasons }) => light === 'YELLOW' && reasons[0].alert === 'mac_pressure_test');
});

test('a monitor that has lost its home to another one leaves without a word in it', async () => {
  const box = sandbox();
  const first = await startMonitor(box, 'RED');
  first.kill('SIGSTOP');
  renameSync(box.home.root, join(box.userHome, 'deleted'));
  await startMonitor(box, 'YELLOW');
  first.kill('SIGCONT');
  expect(await first.exited).toEqual([77, null]);
  expect(readVerdict(box.home.verdict).light).not.toBe('UNKNOWN');
});

test('with no inotify watch left, the rules, the config and a switch still take effect', async (context) => {
  // The limit belongs to the new user namespace alone.
  const withoutWatches = ['-Ur', 'sh', '-c', 'echo 0 >/proc/sys/user/max_inotify_watches && exec "$@"', 'sh'];
  needs(context, spawnSync('unshare', [...withoutWatches, 'true']).status === 0, 'user namespaces');
  const box = sandbox();
  useOnlyRules(box.home.rules, ruleFor('GREEN'));
  startProcess('unshare', [...withoutWatches, BIN, 'start', '--engine', 'builtin'], { env: box.env });
  const { at: firstAt } = await verdictWhen(box.home, 'GREEN');
  await verdictWhen(box.home, ({ at }) => at > firstAt);
  writeAtomically(join(box.home.rules, 'test.conf'), ruleFor('RED'));
  await verdictWhen(box.home, 'RED');
  box.writeConfig('gaurd: {}\n');
  await verdictWhen(box.home, ({ notices }) => notices?.[0].includes(box.home.config));
  writeAtomically(box.home.off, '');
  await verdictWhen(box.home, ({ off }) => off);
});
