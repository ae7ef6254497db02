// Spares a lit machine a start of Node after every tool call. The shell entry reads the note: `SEEN UNTIL TOOLS`.
import { unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Inbox } from './inbox.ts';
import { type Gist, isNews, type Occasion } from './news.ts';
import { attempt, isSubagent, type Listener, sessionOf } from './roster.ts';

/** Bounds the delay for a listener that is not on the roster yet. */
export const QUIET_SECONDS = 30;

/** The tool calls after which none of the listeners has anything to hear. */
export function quietTools(listeners: Listener[], current: string, gist: Gist): 'all' | 'other' | undefined {
  // A session that waits for its subagent can have its all-clear when the subagent returns.
  const isWaiting = (name: string): boolean =>
    gist.light === 'GREEN' && isSubagent(current) && name === sessionOf(current);
  const hasNews = (occasion: Occasion): boolean =>
    listeners.some(({ name, heard }) => !isWaiting(name) && isNews(heard, gist, occasion));
  if (!hasNews('heavy')) return 'all';
  return hasNews('ordinary') ? undefined : 'other';
}

export function writeQuietNote({ folder, seen, isShared }: Inbox, tools: string | undefined, now: number): void {
  const path = join(folder, 'quiet');
  // A session that is not on the roster yet must not miss the warning after its heavy command.
  const note = `${seen} ${Math.floor(now / 1000) + QUIET_SECONDS} ${isShared ? 'other' : tools}\n`;
  attempt(() => (seen && tools ? writeFileSync(path, note, { mode: 0o600 }) : unlinkSync(path)));
}
