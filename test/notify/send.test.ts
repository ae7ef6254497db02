import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { notifierCommand, sendNotification } from '../../src/notify/send.ts';
import { readProcess } from '../../src/process/identity.ts';
import { configSchema } from '../../src/store/config/schema.ts';
import { tryReadText } from '../../src/store/files.ts';
import { tempFolder } from '../support/sandbox.ts';
import { standInNotifier } from '../support/stand-in-notifier.ts';
import { until } from '../support/until.ts';

const configWith = (notify) => configSchema.parse({ notify });

test('on a Mac the script is fixed, and the text comes after --', () => {
  const command = notifierCommand(configWith({}), 'a "title"', 'x" & beep', 'darwin');
  expect(command.slice(-3)).toEqual(['--', 'a "title"', 'x" & beep']);
  expect(command.slice(0, -2)).toEqual(notifierCommand(configWith({}), 't', 'b', 'darwin').slice(0, -2));
  expect(command[0]).toBe('osascript');
});

test('on Linux, markup and backslashes in the body stay text', () => {
  expect(notifierCommand(configWith({}), 't', '<a href="x">\\n & y', 'linux')).toEqual([
    'notify-send',
    '--app-name=mac-pressure',
    '--',
    't',
    '&lt;a href="x"&gt;\\\\n &amp; y',
  ]);
});

test("a user's command gets the title and the body as further arguments, without control characters", async () => {
  const notifier = standInNotifier();
  const config = configWith({ command: [notifier.path, '--loud'] });
  expect(await sendNotification(config, 'one\ntwo', '-$(date) \x1b[31m\0\nsecond line')).toBe(true);
  expect(notifier.calls()).toEqual([['--loud', 'one two', '–$(date)  [31m \nsecond line']]);
});

test('a leading ~/ in the command is the home folder, and in the text it is text', () => {
  const command = notifierCommand(configWith({ command: ['~/bin/tell', 'a~/b'] }), 't', '~/x');
  expect(command).toEqual([`${process.env.HOME}/bin/tell`, 'a~/b', 't', '~/x']);
});

test('long text is cut', () => {
  const [, title, body] = notifierCommand(configWith({ command: ['x'] }), 't'.repeat(5000), 'b\n'.repeat(5000));
  expect([title.length, body.length]).toEqual([121, 999]);
});

test('a command that does not fit is left out, since a part of it would name something else', () => {
  const bodyOf = (text) => notifierCommand(configWith({ command: ['x'] }), 't', text).at(-1);
  const [words, command] = ['w'.repeat(962), 'Run: mac-pressure sessions close 4321'];
  expect(bodyOf(`${words}\n${command}\nreason`)).toBe(`${words}\n${command}`);
  expect(bodyOf(`${words}w\n${command}`)).toBe(`${words}w`);
  expect(bodyOf('w'.repeat(2000))).toBe(`${'w'.repeat(1000)}…`);
});

test('switched off, nothing is run', async () => {
  const notifier = standInNotifier();
  expect(await sendNotification(configWith({ command: [notifier.path], enabled: false }), 't', 'b')).toBe(false);
  expect(notifier.calls()).toEqual([]);
});

test.each([[['/no/such/notifier']], [['false']], [['bad\0name']]])('%j gives false', async (command) => {
  expect(await sendNotification(configWith({ command }), 't', 'b')).toBe(false);
});

test.each([[[]], [['']], ['say hello']])('the command %j is refused with an example', (command) => {
  expect(configSchema.safeParse({ notify: { command } }).error.issues[0].message).toContain('[my-notifier, --loud]');
});

test('a notifier that hangs is given up on', async () => {
  const config = configWith({ command: ['sh', '-c', 'sleep 600'] });
  expect(await sendNotification(config, 't', 'b', { timeoutMs: 50 })).toBe(false);
});

test('stopping ends a notifier together with its children', async () => {
  const pidFile = join(tempFolder(), 'pid');
  const config = configWith({ command: ['sh', '-c', `trap '' TERM; sleep 600 & echo $! > ${pidFile}; wait`] });
  const stop = new AbortController();
  const sent = sendNotification(config, 't', 'b', { stop: stop.signal, timeoutMs: 100_000 });
  await until('the notifier', () => tryReadText(pidFile));
  stop.abort();
  expect(await sent).toBe(false);
  await until('its child to end', () => readProcess(Number(readFileSync(pidFile, 'utf8')))?.zombie ?? true);
});
