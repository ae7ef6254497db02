// While the light is not GREEN, this note tells the shell entry that there is nothing new to say, so that it need not
// start Node after every tool call. It is one line: the lights for which that holds, until when, and after which tools.

import { unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../core/errors.ts';
import { isSubagent, type Listener, type ListenerFolder, sessionOf } from './listeners.ts';
import { type Digest, isNews, type Occasion } from './news.ts';

/** Bounds the delay for a listener that is not known yet. The shell hook distrusts a note for over a minute. */
const QUIET_SECONDS = 30;

/** The tool calls after which none of the listeners has anything to hear. */
export function quietTools(listeners: Listener[], current: string, digest: Digest): 'all' | 'other' | undefined {
  // A session that waits for its subagent can have its all-clear when the subagent returns.
  const isWaiting = (name: string): boolean =>
    digest.light === 'GREEN' && isSubagent(current) && name === sessionOf(current);
  const hasNews = (occasion: Occasion): boolean =>
    listeners.some(({ name, heard }) => !isWaiting(name) && isNews(heard, digest, occasion));
  if (!hasNews('heavy')) return 'all';
  return hasNews('ordinary') ? undefined : 'other';
}

export function writeQuietNote(
  { path: folder, seen, isShared }: ListenerFolder,
  tools: string | undefined,
  now: number,
): void {
  const path = join(folder, 'quiet');
  // A session that is not known yet must not miss the warning after its heavy command.
  const note = `${seen} ${Math.floor(now / 1000) + QUIET_SECONDS} ${isShared ? 'other' : tools}\n`;
  attempt(() => (seen && tools ? writeFileSync(path, note, { mode: 0o600 }) : unlinkSync(path)));
}
