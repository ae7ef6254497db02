// What we make in the home. It may be any folder and hold anyone's files, so nothing is ours for merely lying there.
import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENTS } from '../core/snapshot.ts';
import { THREAD_NAME } from '../sessions/continuity/store.ts';

/** A path with a regular expression for each name in it. `**` is all that lies below, links included. */
export type Pattern = string;

const HISTORY = [
  '(tallies|episodes)[.]jsonl([.]1)?',
  'current[.]json',
  'trace/[0-9]+-[0-9]+(-kept)?[.]v1[.]jsonl[.]gz',
];
const BIRTH = '\\w+-\\w+-[0-9]+-[0-9]+';

/** The launcher is left to its own removal. */
export const DATA: Pattern[] = [
  'published/(verdict[.]json|light)([.]draft)?',
  'silences[.]json',
  'receipts/(settings|netdata|monitor|supervisor)[.]json',
  'services/(monitor|supervisor)[.](json|keeper)',
  'services/netdata-login[.]json',
  'logs/(monitor[.]log|(monitor|supervisor)-output[.]log|crashes[.]jsonl)([.]1)?',
  'history/(events|sessions)[.]jsonl([.]1)?',
  ...HISTORY.flatMap((file) => [`history/${file}`, `history/played/${file}`]),
  `threads/${THREAD_NAME}`,
  `threads/handover/${THREAD_NAME}`,
  'batches/[0-9a-f]{12}/(done[.]jsonl|[0-9]+[.]log([.][0-9]+)?)',
  'state/(leases|peaks|raised|fleet|netdata|policy|status|monitor|owners|notified-(live|trace))[.]json',
  'state/(spawns|watched|death-told-(live|trace)|(verdict[.]json|light)[.]spare[12])',
  `state/[a-z-]+[.]lock([.]\\w{6})?/${BIRTH}`,
  `state/listeners/(${CLIENTS.join('|')})-[\\w-]+/(quiet|s[0-9a-z_]+([.][A-Z]+[.]\\w+)?)`,
  'state/spawn-backlog/[0-9]+-[\\w-]+[.]json',
  'state/compiled/(sessions|hook-[\\w-]*)',
  'state/last-good/config[.]yaml',
  'state/last-good/health[.]d([.]draft)?/.+',
  'state/netdata/**',
];

/** What a supervised agent needs while it runs. Its inbox is ours, but no message in it. */
export const SUPERVISION: Pattern[] = [
  'supervise/(state[.]json|paused|tmux[.]sock([.]lock)?)',
  `supervise/lock([.]\\w{6})?/${BIRTH}`,
  'supervise/units/.+/(heartbeat|paused|resumed|prompt[.]txt)',
  'supervise/units/.+/launch/**',
  'supervise/units/.+/inbox/',
  'logs/supervise/.+/[0-9-]+T[0-9.-]+Z[.]log',
];

/** In a folder that serves others too, these could be anyone's. */
export const COMMON_NAMES: Pattern[] = ['config[.]yaml', 'health[.]d/.+[.]conf', '(off|salt)'];

/** What a write that was cut short leaves. */
const DRAFT = '([.][0-9]+[.]tmp)?';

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
      (below.length === 0 && name !== '' && !entry.isSymbolicLink() && fits(entry.name, `(${name})${DRAFT}`)),
  );
}

function patternsBelow(folder: string, patterns: string[][]): string[][] {
  return patterns.flatMap(([name, ...below]) => {
    if (name === '**') return [[name]];
    return below.length > 0 && fits(folder, name) ? [below] : [];
  });
}

/** Sorts what lies in `root`. It follows no link, and enters no folder that our files do not belong in. */
export function survey(root: string, ours: Pattern[]): Survey {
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
    ours.map((pattern) => pattern.split('/')),
  );
  return found;
}
