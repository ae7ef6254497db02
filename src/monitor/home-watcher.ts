// Notices changes to what the user and the commands write in the home: the config, the rules, the switches and the silences.
import { type Stats, unwatchFile, watchFile } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { SECOND_MS } from '../core/units.ts';
import { isRuleFile } from '../rules/parser/load.ts';
import { tryList } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Lets an editor finish saving. */
const SETTLE_MS = 50;
/** Leaves time to reload within 2 s of a save. */
const POLL_MS = 1.8 * SECOND_MS;

export class HomeWatcher {
  private watcher?: FSWatcher;
  private polled: string[] = [];
  private settling?: NodeJS.Timeout;
  private hasChanged = false;

  /** `onChange` is also called once the watch has begun, since a file may have changed just before. */
  constructor(
    private readonly home: Home,
    private readonly onChange: () => void,
  ) {
    this.open();
  }

  /** Whether the files must be read again. It is true once for each change. */
  takeChange(): boolean {
    const { hasChanged } = this;
    this.hasChanged = false;
    return hasChanged;
  }

  close(): void {
    clearTimeout(this.settling);
    this.settling = undefined;
    this.watcher?.close().catch(() => {});
    for (const path of this.polled) unwatchFile(path, this.onPolled);
  }

  private open(): void {
    const { root, config, rules, off, protectOn, silences } = this.home;
    // The kernel gives no event when inotify is out of watches, for an edit from another machine, or when the target of
    // a dangling link appears. chokidar's own polling misses the last too, and any path with a backslash.
    const ruleFiles = tryList(rules).filter(isRuleFile);
    this.polled = [config, rules, ...ruleFiles.map((name) => join(rules, name))];
    for (const path of this.polled) watchFile(path, { interval: POLL_MS, persistent: false }, this.onPolled);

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

  /** Node also calls it once for a file that is missing from the start, with zeros for both. */
  private readonly onPolled = (now: Stats, before: Stats): void => {
    if (now.ctimeMs !== 0 || before.ctimeMs !== 0) this.reopenSoon();
  };

  /** After each change the watch begins anew, since it would go on following a folder or a link that was replaced. */
  private reopenSoon(): void {
    this.settling ??= setTimeout(() => {
      this.close();
      this.open();
    }, SETTLE_MS);
  }
}
