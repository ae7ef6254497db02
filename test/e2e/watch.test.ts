import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MiB } from '../../src/core/units.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { memoryAt, verdictWhen, writeTrace } from '../support/monitor.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { openTerminal } from '../support/terminal.ts';
import { until } from '../support/until.ts';

/** A monitor that holds a machine on which one session's workers have taken nearly all the memory. */
async function strainedMachine() {
  const box = sandbox();
  box.writeConfig('notify: { enabled: false }');
  const common = { uid: 1000, startedAt: 1e12 - 60_000, cpuSeconds: 1 };
  const worker = {
    ...common,
    ppid: 41,
    owner: 41,
    name: 'node',
    kind: 'test',
    tool: 'vitest',
    memoryBytes: 2500 * MiB,
  };
  const processes = [
    { ...common, pid: 41, ppid: 1, name: 'claude', kind: 'agent', memoryBytes: 300 * MiB },
    ...[51, 52, 53, 54, 55].map((pid) => ({ ...worker, pid })),
  ];
  const sessions = [{ pid: 41, client: 'claude', project: 'shop' }];
  const trace = writeTrace(box, [[0, { memory: memoryAt(97), processes, sessions }]]);
  const monitor = box.start(['start', '--engine', 'builtin', '--trace', trace]);
  await verdictWhen(box.home, 'RED');
  return { box, monitor };
}

test('it fits 80x24, follows a resize, and turns UNKNOWN when the monitor dies', async (context) => {
  const { box, monitor } = await strainedMachine();
  const terminal = openTerminal(context, box.env);
  terminal.type(`'${BIN}' watch`);
  const screen = await terminal.shows(/Sessions 1 open.*q quits/s);
  expect(screen).toMatch(/^● RED/);
  expect(screen).toMatch(/Culprits.*\n 1\. 5 vitest workers of Claude Code session 41 in shop/);
  expect(screen).toMatch(/■ ram +97% +█+ >95%/);
  expect(screen).toMatch(/Claude Code 41 \(shop\).*\n +└ 5 × vitest 12\.2 GiB/);
  expect(screen.split('\n')[23]).toMatch(/^q quits · playing a trace.*\d\d:\d\d:\d\d$/);

  terminal.resize(120, 50);
  await terminal.shows(/^● RED.*■ ram +97% +█+ >85% >95%.*\nq quits.{105}\d\d:\d\d:\d\d\n$/s);
  terminal.resize(40, 10);
  await terminal.shows(/^● RED.*\n(.{0,40}\n){8}q quits.{25}\d\d:\d\d:\d\d\n$/);

  terminal.resize(80, 24);
  monitor.kill('SIGKILL');
  expect(await terminal.shows(/^● UNKNOWN.*The last light was RED.*Mend: mac-pressure start/s)).not.toContain('97%');
});

test('it shows the work that waits in the queue', async (context) => {
  const box = sandbox();
  box.publish({ light: 'RED', expiresAt: Date.now() + 100_000 });
  box.start(['run', '--', 'true']);
  const terminal = openTerminal(context, box.env);
  terminal.type(`'${BIN}' watch`);
  expect(await terminal.shows(/Queue 0 admitted, 1 waiting.*q quits/s)).toMatch(/waiting +\d+ s +.*: the light is RED/);
});

test.for([
  ['q', 0],
  ['C-c', 0],
  ['SIGTERM', 143],
])('after %s the terminal is as it was', async ([how, exitCode], context) => {
  const box = sandbox();
  const terminal = openTerminal(context, box.env);
  const script = join(box.userHome, 'script');
  const watch = `sh -c 'echo $$ > "$HOME/pid"; exec "$0" watch' '${BIN}'`;
  writeAtomically(script, `was=$(stty -g); ${watch}; code=$?; [ "$was" = "$(stty -g)" ] && echo "same, exit $code"`);
  terminal.type(`sh '${script}'`);
  await terminal.shows(/^● UNKNOWN +the monitor is not running/);
  const modes = () => ['alternate_on', 'cursor_flag', 'wrap_flag'].map(terminal.state).join();
  expect(modes()).toBe('1,0,0');
  if (how === 'SIGTERM') process.kill(Number(readFileSync(join(box.userHome, 'pid'), 'utf8')), how);
  else terminal.press(how);
  await terminal.shows(new RegExp(`same, exit ${exitCode}`));
  expect(modes()).toBe('0,1,1');
});

test('in a pipe it prints plain lines, and ends with its reader', async () => {
  const { box } = await strainedMachine();
  const watch = box.start(['watch']);
  await until('the verdict', () => /RED ram 97%.*1 session; queue empty\n.*5 vitest workers/s.test(watch.output()));
  expect(watch.output()).not.toContain('\x1b');
  watch.stdout.destroy();
  await box.run(['off']);
  expect(await watch.exited).toEqual([0, null]);
});
