import { type FSWatcher, watch } from 'node:fs';

/** Lets an editor finish saving. */
const SETTLE_MS = 50;

/**
 * The loop's sleep, which a change in the home folder, an alert or a stop cuts short. The watcher only saves time: the loop
 * looks at its files on every tick, so a lost or impossible watch delays a change by one tick.
 */
export class AlarmClock {
  private readonly folder: string;
  private watcher: FSWatcher | undefined;
  private ring: (() => void) | undefined;
  private hasNews = false;

  constructor(folder: string, stop: AbortSignal) {
    this.folder = folder;
    stop.addEventListener('abort', () => this.wake());
    this.rewatch();
  }

  /** For when the folder has been made anew. */
  rewatch(): void {
    this.close();
    try {
      this.watcher = watch(this.folder, () => setTimeout(() => this.wake(), SETTLE_MS).unref());
      this.watcher.on('error', () => this.close());
    } catch {
      // Out of watches, or no folder yet.
    }
  }

  async sleep(ms: number): Promise<void> {
    if (!this.hasNews) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.ring = resolve;
        timer = setTimeout(resolve, Math.max(0, Math.ceil(ms)));
      });
      clearTimeout(timer);
    }
    this.hasNews = false;
  }

  close(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }

  wake(): void {
    this.hasNews = true;
    this.ring?.();
  }
}
