// Notices changes to what the user and the commands write in the home: the config, the rules, the switches and the silences.
import { basename, dirname, join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { isRuleFile } from '../rules/parser/load.ts';
import { tryList, tryStat } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Lets an editor finish saving. */
const SETTLE_MS = 50;

/** By ctime, since a file that was only made readable must be read again too. */
function stampOf(path: string): string {
  const stats = tryStat(path);
  return stats ? `${stats.ino} ${stats.ctimeMs} ${stats.size}` : '';
}

export class HomeWatcher {
  private watcher?: FSWatcher;
  private polled: { path: string; stamp: string }[] = [];
  private settling?: NodeJS.Timeout;
  private hasChanged = false;

  /** `onChange` is also called once the watch has begun, since a file may have changed just before. */
  constructor(
    private readonly home: Home,
    private readonly onChange: () => void,
  ) {
    this.open();
  }

  /** Whether the files must be read again. It is true once for each change. Ask at every tick: it also polls. */
  takeChange(): boolean {
    if (this.polled.some(({ path, stamp }) => stampOf(path) !== stamp)) this.reopenSoon();
    const { hasChanged } = this;
    this.hasChanged = false;
    return hasChanged;
  }

  close(): void {
    clearTimeout(this.settling);
    this.settling = undefined;
    this.watcher?.close().catch(() => {});
    this.polled = [];
  }

  private open(): void {
    const { root, config, rules, off, protectOn, silences } = this.home;
    // The kernel gives no event when inotify is out of watches, for an edit from another machine, or when the target of
    // a dangling link appears. chokidar's own polling misses the last too, and any path with a backslash.
    // Node's `watchFile` would wake the monitor and a thread between ticks, for each file.
    const ruleFiles = tryList(rules).filter(isRuleFile);
    const paths = [config, rules, ...ruleFiles.map((name) => join(rules, name))];
    this.polled = paths.map((path) => ({ path, stamp: stampOf(path) }));

    const isWatched = (path: string): boolean =>
      dirname(path) === rules
        ? isRuleFile(basename(path))
        : [root, config, rules, off, protectOn, silences].includes(path);
    const ignored = (path: string): boolean => !isWatched(path);
    this.watcher = watch(root, { depth: 1, ignored, ignoreInitial: true, atomic: false, persistent: false })
      .on('all', () => this.reopenSoon())
      .on('error', () => {})
      .on('ready', () => {
        this.hasChanged = true;
        this.onChange();
      });
  }

  /** After each change the watch begins anew, since it would go on following a folder or a link that was replaced. */
  private reopenSoon(): void {
    this.settling ??= setTimeout(() => {
      this.close();
      this.open();
    }, SETTLE_MS);
  }
}
