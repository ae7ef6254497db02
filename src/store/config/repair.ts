// A fault costs one setting, and not the file: that setting stays as it last was, and the others apply.

import { foldSpelling, nearestWord, sameWord } from '../../core/spelling.ts';
import { KeyFault, type KeyPath, UnknownKey } from '../yaml/document.ts';
import { missingPaths, valueAt, withValueAt } from './key-paths.ts';

/** With more than this, the file is taken to be something other than a config. */
const MAX_FAULTS = 50;
/** Without one of these, an agent would start on another task or in another folder. */
const UNIT_KEYS = ['command', 'cwd', 'envFile', 'prompt', 'promptVia'];

const startsWith = (path: KeyPath, start: KeyPath): boolean =>
  start.every((step, index) => foldSpelling(String(step)) === foldSpelling(String(path[index])));

/** The path below its `hosts` entry, if it is in one. */
export const belowHostsEntry = (path: KeyPath): KeyPath => (startsWith(path, ['hosts']) ? path.slice(2) : path);

/** A list is one setting, and so is a supervised agent or service: neither may run with a part left out. */
function settingAt(path: KeyPath): KeyPath {
  const entry = path.slice(0, path.length - belowHostsEntry(path).length);
  const isSupervised = startsWith(path, [...entry, 'supervise']);
  if (isSupervised && path.length > entry.length + 3) return path.slice(0, entry.length + 3);
  const listAt = path.findIndex((step) => typeof step === 'number');
  return listAt < 0 ? path : path.slice(0, listAt);
}

/** A key of a supervised agent that is indented too little, so that nothing says which agent it belongs to. */
function isStrayUnitKey(path: KeyPath): boolean {
  const inner = belowHostsEntry(path);
  const isOutside = inner.length === 1 || (startsWith(inner, ['supervise']) && inner.length <= 3);
  return isOutside && sameWord(String(inner.at(-1)), UNIT_KEYS) !== undefined;
}

/**
 * The settings that an unknown key may be a misspelling of: missing ones of a like name, else all
 * missing beside it.
 */
function displacedBy({ path, meant }: UnknownKey, tree: unknown, last: unknown): KeyPath[] {
  const missing = missingPaths(last, tree);
  const alike = missing.filter((other) => nearestWord(String(path.at(-1)), other.slice(-1)));
  if (alike.length > 0 || meant) return alike;
  return missing.filter((other) => other.length === path.length && startsWith(other, path.slice(0, -1)));
}

interface Repaired {
  tree: unknown;
  faults: KeyFault[];
}

/** `check` throws the first `KeyFault` of a tree. `last` is a tree that it has passed. */
export function repair(typed: unknown, flaws: KeyFault[], last: unknown, check: (tree: unknown) => void): Repaired {
  let tree = typed;
  const faults: KeyFault[] = [];
  const restored = new Set<string>();

  /** Puts the last good value back. If that is a fault too among the new settings, the second call removes it. */
  function restore(path: KeyPath): void {
    const name = JSON.stringify(path);
    const value = restored.has(name) ? undefined : valueAt(last, path);
    restored.add(name);
    if (value === undefined && valueAt(tree, path) === undefined && path.length > 0) restore(path.slice(0, -1));
    else tree = withValueAt(tree, path, value);
  }

  function nextFault(): KeyFault | undefined {
    try {
      check(tree);
      return undefined;
    } catch (error) {
      if (error instanceof KeyFault) return error;
      throw error;
    }
  }

  const flawed = new Map(flaws.map(({ path }) => [JSON.stringify(settingAt(path)), settingAt(path)]));
  faults.push(...flaws);
  for (const path of flawed.values()) tree = withValueAt(tree, path, valueAt(last, path));

  for (let count = 0; count < MAX_FAULTS; count++) {
    const fault = nextFault();
    if (!fault) return { tree, faults };
    const { path } = fault;
    // Removing a faulty setting can leave its section incomplete. That second fault is ours, so it is not reported.
    if (!faults.some((earlier) => startsWith(earlier.path, path))) faults.push(fault);
    restore(settingAt(path));
    const displaced = fault instanceof UnknownKey ? displacedBy(fault, tree, last) : [];
    for (const other of isStrayUnitKey(path) ? [...displaced, ['supervise']] : displaced) {
      tree = withValueAt(tree, other, valueAt(last, other));
    }
  }
  return { tree: last, faults };
}
