import { createHmac, randomBytes } from 'node:crypto';
import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { attempt } from '../core/errors.ts';
import { draftOf, inFolderOf, tryReadText } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Linking fails when the name exists, so processes that start together agree on one salt. */
function makeSalt(path: string): string {
  const salt = randomBytes(32).toString('hex');
  const draft = draftOf(path);
  attempt(() => {
    inFolderOf(draft, () => writeFileSync(draft, salt, { mode: 0o600 }));
    linkSync(draft, path);
  });
  attempt(() => rmSync(draft));
  return tryReadText(path) ?? salt;
}

/** Names a command without storing it. Without this home's secret salt, a guess at the command cannot be checked. */
export function fingerprint(home: Home, parts: unknown[]): string {
  const salt = tryReadText(home.salt) ?? makeSalt(home.salt);
  return createHmac('sha256', salt).update(JSON.stringify(parts)).digest('hex').slice(0, 24);
}
