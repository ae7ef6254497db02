import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createAnnouncer } from '../../src/cli/commands/wait.ts';
import { HOUR_MS } from '../../src/core/units.ts';
import { MAX_NOTE_CHARS } from '../../src/notify/escalate.ts';
import { readEvents } from '../../src/store/event-log.ts';
import { writeAtomically } from '../../src/store/files.ts';
import { lit, reasonWith } from '../support/lit-verdicts.ts';
import { sandbox, verdictWith } from '../support/sandbox.ts';
import { until } from '../support/until.ts';

function boxWith(fields) {
  const box = sandbox();
  const publish = (next) => box.publish({ expiresAt: Date.now() + HOUR_MS, ...next });
  if (fields) publish(fields);
  return { ...box, publish };
}

describe('wait', () => {
  test('returns when the light is GREEN, and keeps the heartbeat going until then', async () => {
    const box = boxWith(lit('RED'));
    const heartbeat = join(box.userHome, 'heartbeat');
    const waiting = box.start(['wait'], { env: { MAC_PRESSURE_HEARTBEAT: heartbeat } });
    await until('the first notice', () => waiting.output().includes('Waiting for GREEN: ● RED RAM is 91% used'));
    utimesSync(heartbeat, 1, 1);
    box.publish(lit('YELLOW'));
    await until('the second notice', () => waiting.output().includes('● YELLOW'));
    await until('a heartbeat', () => statSync(heartbeat).mtimeMs > HOUR_MS);
    expect(waiting.exitCode).toBe(null);
    box.publish();
    expect((await waiting.exited)[0]).toBe(0);
  });

  test.each([
    ['YELLOW', 'yellow', 0],
    ['YELLOW', 'GREEN', 1],
    ['RED', 'yellow', 2],
    ['UNKNOWN', 'yellow', 3],
    ['GREEN', 'red', 64],
  ])('under %s, --until %s exits %i', async (light, goal, exitCode) => {
    expect(await boxWith(lit(light)).run(['wait', '--until', goal, '--timeout', '0.1'])).toMatchObject({ exitCode });
  });

  test.each([
    [{}, [], '10 min'],
    [{ CLAUDECODE: '1' }, [], '80 s'],
    [{ CODEX_THREAD_ID: 'a' }, [], '80 s'],
    [{ GEMINI_CLI: '1' }, ['--timeout', '600'], '10 min'],
  ])('with %j and %j it says at once that it waits up to %s', async (env, flags, time) => {
    const waiting = boxWith(lit('RED')).start(['wait', ...flags], { env });
    await until('the first notice', () => waiting.output().includes('more)'));
    expect(waiting.output()).toContain(`RAM is 91% used (up to ${time} more)`);
  });

  test('says again every 30 s what it waits for', () => {
    let nowMs = 0;
    const announce = createAnnouncer('green', 100_000, () => nowMs);
    const saysAt = (seconds) => {
      nowMs = seconds * 1000;
      return announce(verdictWith(lit('RED'))) !== undefined;
    };
    expect([0, 29, 30, 59, 60].filter(saysAt)).toEqual([0, 30, 60]);
  });

  test('holds nothing up after off', async () => {
    const box = boxWith(lit('RED'));
    writeAtomically(box.home.off, '');
    expect(await box.run(['wait'])).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('OFF') });
  });
});

describe('escalate', () => {
  function withNotifier(box) {
    const shown = join(box.userHome, 'shown');
    box.writeConfig(JSON.stringify({ notify: { command: ['/bin/sh', '-c', 'printf "%s\\n" "$@" > "$0"', shown] } }));
    return () => readFileSync(shown, 'utf8');
  }

  test('records the note with the verdict, and tells the person', async () => {
    const box = boxWith(lit('RED'));
    const shown = withNotifier(box);
    const note = 'tests $(touch pwned) not run';
    const run = await box.run(['escalate', `${note}\x1b`], { cwd: box.userHome });
    expect(run).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('The person was notified.') });
    expect(readEvents(box.home)).toMatchObject([{ type: 'escalation', note, verdict: lit('RED') }]);
    expect(shown()).toContain(
      `stopped while RED\n${note}\n14 vitest workers: 9.8 GiB\nKill them: mac-pressure --kill c7f3a91`,
    );
    expect(existsSync(join(box.userHome, 'pwned'))).toBe(false);
  });

  test('marks a light that comes from a trace', async () => {
    const box = boxWith(lit('RED', { source: 'trace' }));
    const shown = withNotifier(box);
    await box.run(['escalate', 'a']);
    expect(shown()).toContain('stopped while RED [trace]\n');
  });

  test('says which of the two failed, and fails only when both did', async () => {
    const box = boxWith();
    box.writeConfig('notify: { command: [/no/such/notifier] }');
    expect(await box.run(['escalate', 'a', 'b'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/UNKNOWN: a b.*No notification/s),
    });
    const sealed = boxWith();
    sealed.writeConfig('notify: { command: [/no/such/notifier] }');
    writeFileSync(sealed.home.history, '');
    expect(await sealed.run(['escalate', 'a'])).toMatchObject({
      exitCode: 77,
      stderr: expect.stringContaining('final message'),
    });
    withNotifier(sealed);
    expect(await sealed.run(['escalate', 'a'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('Not recorded'),
    });
  });

  test('refuses a note that is empty or too long', async () => {
    const box = boxWith();
    expect((await box.run(['escalate', ' '])).exitCode).toBe(64);
    expect(await box.run(['escalate', 'x'.repeat(MAX_NOTE_CHARS + 1)])).toMatchObject({
      exitCode: 65,
      stderr: expect.stringContaining('the limit is 4000'),
    });
    expect(readEvents(box.home)).toEqual([]);
  });
});

describe('statusline', () => {
  test.each([
    [{}, '● GREEN'],
    [lit('RED', { reasons: [reasonWith({ text: 'a\n\x1bb' })] }), '● RED a  b'],
    [lit('YELLOW', { reasons: [reasonWith({ recovering: true })] }), '● YELLOW recovering'],
    [undefined, '● UNKNOWN the monitor is not running'],
  ])('exits 0 with one line: %#', async (fields, stdout) => {
    expect(await boxWith(fields).run(['statusline'], { env: { NO_COLOR: '1' } })).toMatchObject({
      exitCode: 0,
      stdout,
    });
  });

  test('is coloured in a pipe, unless asked not to be', async () => {
    const box = boxWith({});
    expect((await box.run(['statusline'])).stdout).toBe('\x1b[32m● GREEN\x1b[0m');
    writeAtomically(box.home.off, '');
    expect((await box.run(['statusline', '--no-color'])).stdout).toBe('● OFF');
  });
});
