// Options that several commands share.
import { buffer } from 'node:stream/consumers';
import { InvalidArgumentError } from 'commander';
import { usageError } from '../../core/errors.ts';
import { parseDuration, parseSize, SECOND_MS } from '../../core/units.ts';
import { parseTarget, type Target } from '../../netdata/existing/target.ts';
import { decodeText } from '../../store/files.ts';

const isPlainNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);

/** Commander turns this into a usage error that names the option. */
function invalid(advice: string): never {
  throw new InvalidArgumentError(advice);
}

export function sizeOption(text: string): number {
  return parseSize(text) ?? invalid('Use a size such as 500MB or 4GiB.');
}

/** In milliseconds. The unit is required. */
export function durationOption(text: string): number {
  return parseDuration(text) ?? invalid('Use a duration such as 90s, 15m or 2h.');
}

/** In milliseconds. A plain number is seconds. */
export function secondsOption(text: string): number {
  return isPlainNumber(text) ? Number(text) * SECOND_MS : durationOption(text);
}

export function countOption(text: string): number {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : invalid('Use a whole number above 0.');
}

/** `--netdata` and its password, as `start` and `install` take them. */
export interface NetdataFlags {
  netdata?: string;
  passwordStdin?: boolean;
}

export const PASSWORD_OPTION = ['--password-stdin', "read that Netdata's password from standard input"] as const;

async function readPassword(): Promise<string> {
  // A terminal would show it as it is typed.
  const password = process.stdin.isTTY ? '' : decodeText(await buffer(process.stdin)).replace(/[\r\n]+$/, '');
  if (!/^.+$/.test(password)) throw usageError('--password-stdin needs one line, from a pipe or a file');
  return password;
}

export async function netdataTarget(command: string, options: NetdataFlags): Promise<Target | undefined> {
  const target = options.netdata === undefined ? undefined : parseTarget(options.netdata);
  // Setting the title hides the login, which other users would see among our arguments in ps.
  if (target?.login) process.title = `mac-pressure ${command} --netdata ${target.url}`;
  if (!options.passwordStdin) return target;
  if (!target?.login) throw usageError('--password-stdin needs a user, as in --netdata http://USER@127.0.0.1:19999');
  return { url: target.url, login: `${target.login.split(':')[0]}:${await readPassword()}` };
}
