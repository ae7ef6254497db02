// Notices changes to what the user and the commands write in the home: the config, the rules, `off` and the silences.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { SECOND_MS } from '../core/units.ts';
import { isRuleFile } from '../rules/parser/load.ts';
import { tryList } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Lets an editor finish saving. */
const SETTLE_MS = 50;
/** Leaves time to reload within 2 s of a save. */
const POLL_MS = 1.5 * SECOND_MS;

export class HomeWatcher {
  private watchers: FSWatcher[] = [];
  /** chokidar misses the moment when the target of a dangling link appears, so these are looked for at every turn. */
  private missing: string[] = [];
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
    if (this.missing.some((path) => existsSync(path))) this.reopenSoon();
    const { hasChanged } = this;
    this.hasChanged = false;
    return hasChanged;
  }

  close(): void {
    clearTimeout(this.settling);
    this.settling = undefined;
    for (const watcher of this.watchers.splice(0)) watcher.close().catch(() => {});
  }

  private open(): void {
    const { root, config, rules } = this.home;
    const ruleFiles = tryList(rules)
      .filter(isRuleFile)
      .map((name) => join(rules, name));
    this.missing = [root, config, rules, ...ruleFiles].filter((path) => !existsSync(path));
    // The kernel's events come at once. Polling also works on a network disk, and when inotify has no watch left.
    const polling = this.watchBy('polling').on('ready', () => {
      this.hasChanged = true;
      this.onChange();
    });
    this.watchers = [this.watchBy('native'), polling];
  }

  private watchBy(backend: 'native' | 'polling'): FSWatcher {
    const { root, config, rules, off, silences } = this.home;
    const isWatched = (path: string): boolean =>
      dirname(path) === rules ? isRuleFile(basename(path)) : [root, config, rules, off, silences].includes(path);
    return watch(root, {
      backend,
      pollingInterval: POLL_MS,
      depth: 1,
      ignored: (path) => !isWatched(path),
      ignoreInitial: true,
      atomic: false,
      persistent: false,
    })
      .on('all', () => this.reopenSoon())
      .on('error', () => {});
  }

  /** After each change the watch begins anew, because a folder or a link that was replaced would leave it deaf. */
  private reopenSoon(): void {
    this.settling ??= setTimeout(() => {
      this.close();
      this.open();
    }, SETTLE_MS);
  }
}
