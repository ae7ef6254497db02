// What `--netdata` names. A login is split from its URL on the way in, so that the URL can be shown and stored.
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import * as z from 'zod/mini';
import { usageError } from '../../core/errors.ts';
import type { Home } from '../../store/home.ts';
import type { Address } from '../../store/http.ts';
import { stateFile } from '../../store/state-file.ts';

const targetSchema = z.object({
  /** A URL with no login and no query, or a socket's absolute path. */
  url: z.string(),
  /** `USER:PASSWORD`. A user name alone may be a token, so it is as secret. */
  login: z.optional(z.string()),
});
export type Target = z.output<typeof targetSchema>;

const loginFile = stateFile(targetSchema);

/** Takes `http://host:port`, `host:port`, `unix:PATH` or a socket's path. Its errors never quote the text. */
export function parseTarget(text: string): Target {
  const socketPath = /^unix:(?:\/\/)?(.+)/.exec(text)?.[1] ?? (/^\.{0,2}\//.test(text) ? text : undefined);
  if (socketPath) return { url: resolve(socketPath) };
  const full = text.includes('://') ? text : `http://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  // A password with a bare / ? or # ends the host early, and leaves its rest in the path.
  if (!url || !/^https?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    const advice = text.includes('@') ? '. Pass a password with --password-stdin, and write @ in a path as %40' : '';
    throw usageError(`--netdata is no address of a Netdata; use http://127.0.0.1:19999, or a socket's path${advice}`);
  }
  return {
    url: `${url.origin}${url.pathname.replace(/\/+$/, '')}`,
    login: url.username || url.password ? percentDecode(`${url.username}:${url.password}`) : undefined,
  };
}

export function addressOf({ url, login }: Target): Address {
  if (url.startsWith('/')) return { socketPath: url, auth: login };
  const { protocol, hostname, port, pathname } = new URL(url);
  const host = hostname.replace(/[[\]]/g, '');
  return { protocol, host, port: port || undefined, auth: login, base: pathname.replace(/\/$/, '') };
}

/** A login is only ever sent to the URL that it was saved for. */
export function savedLogin(home: Home, url: string): string | undefined {
  const saved = loginFile.read(home.netdataLogin);
  return saved?.url === url ? saved.login : undefined;
}

/** Fills in the saved login, unless the target has a password or another user. */
export function withSavedLogin(home: Home, { url, login }: Target): Target {
  const saved = savedLogin(home, url);
  return { url, login: !login || (login.endsWith(':') && saved?.startsWith(login)) ? saved : login };
}

/** Only the user can read the file. */
export const saveLogin = (home: Home, target: Target): void => loginFile.write(home.netdataLogin, target);
