// The leftovers are published beside the verdict, which only counts them. So a hook never has to read them, and a script
// that searches the verdict for a PID or a fix finds only what is blamed.
import { rmSync } from 'node:fs';
import * as z from 'zod/mini';
import { attempt } from '../../core/errors.ts';
import { leftoverSchema, VERDICT_LIFE_MS, type Verdict } from '../../core/verdict.ts';
import { readJson, writeWithMode } from '../files.ts';
import type { Home } from '../home.ts';
import { MAX_VERDICT_BYTES } from './read-verdict.ts';

const fileSchema = z.object({ v: z.literal(1), at: z.number(), leftovers: z.array(leftoverSchema) });

/** Call it before the verdict is written. It never throws: after a failure, readers do not know the leftovers. */
export function publishLeftovers({ leftovers: path }: Home, { at, leftovers }: Verdict): void {
  attempt(() => {
    if (leftovers?.length) writeWithMode(path, `${JSON.stringify({ v: 1, at, leftovers })}\n`, 0o644);
    else rmSync(path, { force: true });
  });
}

/** Adds this machine's leftovers to a verdict that was read, where they are known. Never throws. */
export function withLeftovers(home: Home, verdict: Verdict): Verdict {
  const { leftoverCount, at, expiresAt } = verdict;
  if (!leftoverCount) return leftoverCount === 0 ? { ...verdict, leftovers: [] } : verdict;
  const file = readJson(home.leftovers, fileSchema, MAX_VERDICT_BYTES);
  // In a container, `at` may be the outer machine's.
  const isFresh = file && file.at >= Math.min(at, expiresAt - VERDICT_LIFE_MS);
  return isFresh ? { ...verdict, leftovers: file.leftovers } : verdict;
}
