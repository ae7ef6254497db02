// Reads and changes a YAML value by the path to a key. It is as it was typed, so a key may have any of its spellings.
import { sameWord } from '../../core/spelling.ts';
import { isMapping, type KeyPath, type Mapping } from '../yaml/document.ts';

const typedKey = (mapping: Mapping, key: PropertyKey): string | undefined =>
  Object.hasOwn(mapping, key) ? String(key) : sameWord(String(key), Object.keys(mapping));

export function valueAt(tree: unknown, [key, ...rest]: KeyPath): unknown {
  if (key === undefined) return tree;
  const typed = isMapping(tree) ? typedKey(tree, key) : undefined;
  return typed === undefined ? undefined : valueAt((tree as Mapping)[typed], rest);
}

/** A copy with `value` at `path`, or without that key when `value` is `undefined`. */
export function withValueAt(tree: unknown, [key, ...rest]: KeyPath, value: unknown): unknown {
  if (key === undefined) return value;
  if (value === undefined && valueAt(tree, [key]) === undefined) return tree;
  const mapping = isMapping(tree) ? tree : {};
  const typed = typedKey(mapping, key) ?? String(key);
  const changed = { ...mapping, [typed]: withValueAt(valueAt(mapping, [typed]), rest, value) };
  return Object.fromEntries(Object.entries(changed).filter(([, item]) => item !== undefined));
}

/** The paths that `before` has and `after` lacks, at every depth. */
export function missingPaths(before: unknown, after: unknown): string[][] {
  return Object.entries(isMapping(before) ? before : {}).flatMap(([key, value]) => {
    const now = valueAt(after, [key]) ?? undefined;
    const below = missingPaths(value, now).map((path) => [key, ...path]);
    return now === undefined ? [[key], ...below] : below;
  });
}
