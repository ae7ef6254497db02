// How machines of a fleet talk: TLS with a pre-shared key, derived from fleet.key. The handshake proves to each end
// that the other has the key, without sending it, and there is no certificate to manage.
import { hkdfSync } from 'node:crypto';
import type { ConnectionOptions, TlsOptions } from 'node:tls';
import { messageOf } from '../../core/errors.ts';

/** Forward secret, and with no place for a certificate. TLS 1.3 would let a server offer one in place of the key. */
const SUITE = { ciphers: 'ECDHE-PSK-CHACHA20-POLY1305', minVersion: 'TLSv1.2', maxVersion: 'TLSv1.2' } as const;
const IDENTITY = 'mac-pressure fleet';

const secretOf = (key: string): Buffer => Buffer.from(hkdfSync('sha256', key.toLowerCase(), '', IDENTITY, 32));

export const parentTls = (key: string): TlsOptions => ({ ...SUITE, pskCallback: () => secretOf(key) });

export const memberTls = (key: string): ConnectionOptions => ({
  ...SUITE,
  pskCallback: () => ({ psk: secretOf(key), identity: IDENTITY }),
  // The key is the parent's identity.
  checkServerIdentity: () => undefined,
});

/** Why a member cannot reach its parent, and what to do. Node gives these failures no code of their own. */
export function explainFailure(error: unknown): string {
  const message = messageOf(error);
  if (message.includes('bad record mac')) return 'it has another fleet.key';
  return `${message.includes('SSL routines') ? 'it has not proved that it has the key' : message}. Check its monitor and fleet.key`;
}
