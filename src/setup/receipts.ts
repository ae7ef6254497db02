// What `install` did outside our home, so that `uninstall` can undo it from a shell with another environment.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tryReadJson, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { removeIfEmpty } from './user-files.ts';

const receiptPath = (home: Home, name: string): string => join(home.receipts, `${name}.json`);

export function readReceipt<T>(home: Home, name: string): T | undefined {
  const stored = tryReadJson(receiptPath(home, name)) as { v?: number; receipt?: T } | null | undefined;
  return stored?.v === 1 ? stored.receipt : undefined;
}

/** `undefined` removes it. */
export function writeReceipt(home: Home, name: string, receipt: object | undefined): void {
  const path = receiptPath(home, name);
  if (receipt) {
    writeAtomically(path, `${JSON.stringify({ v: 1, receipt }, null, 2)}\n`);
    return;
  }
  rmSync(path, { force: true });
  removeIfEmpty(dirname(path));
}
