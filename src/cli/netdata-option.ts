// `--netdata` and its password, as `start` and `install` take them.
import { buffer } from 'node:stream/consumers';
import { usageError } from '../core/errors.ts';
import { parseTarget, type Target } from '../netdata/existing/target.ts';
import { decodeText } from '../store/files.ts';

export interface NetdataOptions {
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

export async function takeTarget(command: string, options: NetdataOptions): Promise<Target | undefined> {
  const target = options.netdata === undefined ? undefined : parseTarget(options.netdata);
  // A title overwrites the arguments that other users see in ps.
  if (target?.login) process.title = `mac-pressure ${command} --netdata ${target.url}`;
  if (!options.passwordStdin) return target;
  if (!target?.login) throw usageError('--password-stdin needs a user, as in --netdata http://USER@127.0.0.1:19999');
  return { url: target.url, login: `${target.login.split(':')[0]}:${await readPassword()}` };
}
