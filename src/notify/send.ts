import { spawn } from 'node:child_process';
import { printable } from '../core/safe-text.ts';
import { SECOND_MS } from '../core/units.ts';
import { killGroup } from '../process/end/group.ts';
import type { Config } from '../store/config/schema.ts';
import { expandTildes } from '../store/home.ts';

export const NOTIFIER_TIMEOUT_MS = 10 * SECOND_MS;
const TITLE_LIMIT = 120;
const BODY_LIMIT = 1000;

// The script is fixed and the text comes as arguments, so no name can become AppleScript.
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];

/** In the body, notify-send expands backslashes and the desktop reads markup. */
const escapeForDesktop = (body: string): string =>
  body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Only the first line is ever cut: what is left of a command could name another process, container or file. */
function linesThatFit(body: string): string[] {
  const lines = body.slice(0, BODY_LIMIT + 1).split('\n');
  return body.length > BODY_LIMIT && lines.length > 1 ? lines.slice(0, -1) : lines;
}

type NotifyConfig = Pick<Config, 'notify'>;

/** The program and arguments that show a message. `undefined` when notifications are switched off. */
export function notifierCommand(
  { notify }: NotifyConfig,
  rawTitle: string,
  rawBody: string,
  platform: string = process.platform,
): string[] | undefined {
  if (!notify.enabled) return undefined;
  const title = printable(rawTitle, TITLE_LIMIT);
  const lines = linesThatFit(rawBody);
  // A user's command has no `--` before the text, so a leading dash must not reach it.
  const body = lines
    .map((line) => printable(line, BODY_LIMIT))
    .join('\n')
    .replace(/^-/, '–');
  if (notify.command) return [...expandTildes(notify.command), title, body];
  if (platform === 'darwin') return ['osascript', ...APPLESCRIPT.flatMap((line) => ['-e', line]), '--', title, body];
  return ['notify-send', '--app-name=mac-pressure', '--', title, escapeForDesktop(body)];
}

/**
 * Whether the notifier took the message, which does not prove that anyone saw it. Never rejects. A notifier that
 * hangs, or is still running when `stop` aborts, is ended together with its children.
 */
export function sendNotification(
  config: NotifyConfig,
  title: string,
  body: string,
  { stop, timeoutMs = NOTIFIER_TIMEOUT_MS }: { stop?: AbortSignal; timeoutMs?: number } = {},
): Promise<boolean> {
  const [program, ...args] = notifierCommand(config, title, body) ?? [];
  if (!program) return Promise.resolve(false);
  return new Promise<boolean>((resolve) => {
    // Not execa, which would add several MiB to the monitor for good.
    const child = spawn(program, args, { stdio: 'ignore', detached: true });
    const finish = (wasTaken: boolean): void => {
      clearTimeout(timer);
      stop?.removeEventListener('abort', giveUp);
      resolve(wasTaken);
    };
    const giveUp = (): void => {
      child.unref();
      finish(false);
      // The child has not been reaped, so its PID still names the group that we made.
      if (child.pid) killGroup(child.pid);
    };
    const timer = setTimeout(giveUp, timeoutMs);
    stop?.addEventListener('abort', giveUp);
    child.on('error', () => finish(false)).on('exit', (code) => finish(code === 0));
  }).catch(() => false);
}
