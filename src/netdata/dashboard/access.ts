// Who may read the dashboard, and what its page may do.
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';

/** The only address at which the dashboard may be read. */
interface SecretAddress {
  /** `127.0.0.1:PORT` */
  host: string;
  /** The first part of each path. It keeps out the machine's other users. */
  token: string;
}

interface Visit {
  method?: string;
  url?: string;
  headers: IncomingHttpHeaders;
}

/** The path to ask Netdata for, or `undefined` when the visit is refused. */
export function admittedPath({ method, url = '', headers }: Visit, { host, token }: SecretAddress): string | undefined {
  const { origin = `http://${host}`, 'sec-fetch-site': site = 'none' } = headers;
  const isOwnPage = origin === `http://${host}` && (site === 'none' || site === 'same-origin');
  // A page whose own name was pointed at 127.0.0.1 counts as same-origin, but sends that name as the host.
  const isAdmitted = method === 'GET' && headers.host === host && isOwnPage && url.startsWith(`/${token}/`);
  return isAdmitted ? url.slice(token.length + 1) : undefined;
}

const PASSED_ON = ['content-type', 'content-length', 'content-encoding', 'cache-control', 'location'];

/** Netdata's own headers let every origin read, and its page calls several outside hosts. */
export function guardedHeaders(fromNetdata: IncomingHttpHeaders): OutgoingHttpHeaders {
  return {
    ...Object.fromEntries(Object.entries(fromNetdata).filter(([name]) => PASSED_ON.includes(name))),
    'content-security-policy': "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    'cross-origin-resource-policy': 'same-origin',
    'referrer-policy': 'no-referrer',
    'x-dns-prefetch-control': 'off',
  };
}
