// Sorts what lies in the home into our files and all others.

import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_IDS } from '../clients/index.ts';
import { DRAFT_SUFFIX } from '../store/files.ts';
import { type Entry, forClients } from '../store/layout.ts';

export interface Survey {
  files: string[];
  /** Those that our files belong in, each after what it holds. */
  folders: string[];
  /** All else. A folder stands for what it holds. */
  others: string[];
}

const fits = (name: string, pattern = ''): boolean => new RegExp(`^(${pattern})$`, 's').test(name);

/** We make no links, so one that has our file's name was put there by the person. */
function isOurFile(entry: Dirent, patterns: string[][]): boolean {
  return patterns.some(
    ([name, ...below]) =>
      name === '**' ||
      (below.length === 0 && name !== '' && !entry.isSymbolicLink() && fits(entry.name, `(${name})${DRAFT_SUFFIX}`)),
  );
}

function patternsBelow(folder: string, patterns: string[][]): string[][] {
  return patterns.flatMap(([name, ...below]) => {
    if (name === '**') return [[name]];
    return below.length > 0 && fits(folder, name) ? [below] : [];
  });
}

/** Sorts what lies in `root`. It follows no link, and enters no folder that our files do not belong in. */
export function survey(root: string, entries: Record<string, Entry>): Survey {
  const found: Survey = { files: [], folders: [], others: [] };
  function visit(folder: string, patterns: string[][]): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const below = entry.isDirectory() ? patternsBelow(entry.name, patterns) : [];
      if (below.length > 0) visit(path, below);
      else if (!entry.isDirectory() && isOurFile(entry, patterns)) found.files.push(path);
      else found.others.push(path);
    }
    found.folders.push(folder);
  }
  visit(
    root,
    Object.values(entries).flatMap(({ ours }) => ours.map((pattern) => forClients(pattern, CLIENT_IDS).split('/'))),
  );
  return found;
}
