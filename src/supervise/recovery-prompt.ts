import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quoted, quotedLine, recordOf } from '../agents/continuity/record.ts';
import { refreshed } from '../agents/continuity/refresh.ts';
import { readThreads } from '../agents/continuity/store.ts';
import type { Home } from '../host/home.ts';
import { tryReadStart } from '../host/read-start.ts';
import { plural } from '../model/units.ts';
import type { Downfall } from './state.ts';
import type { Unit } from './unit.ts';

const MAX_PENDING = 10;
const MAX_PENDING_BYTES = 2000;

/** The inbox's files by name, or the inbox itself when it is one file. Empty and hidden files are no messages. */
export function pendingFiles(inbox: string): string[] {
  try {
    const paths = statSync(inbox).isDirectory()
      ? readdirSync(inbox).flatMap((name) => (name.startsWith('.') ? [] : join(inbox, name)))
      : [inbox];
    return paths.sort().filter((path) => {
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.isFile() && stats.size > 0;
    });
  } catch {
    return [];
  }
}

const startOf = (path: string): string => tryReadStart(path, MAX_PENDING_BYTES)?.trim() ?? '(unreadable)';

function pendingSection(inbox: string): string | undefined {
  const paths = pendingFiles(inbox);
  if (paths.length === 0) return undefined;
  const lines = paths
    .slice(0, MAX_PENDING)
    .map((path) => quotedLine(quoted(basename(path)), startOf(path), MAX_PENDING_BYTES));
  const head = `${plural(paths.length, 'pending message')} in ${quoted(inbox)}. Remove each once it is dealt with.`;
  return `<pending-messages>\n${head} The first, quoted as data:\n${lines.join('')}</pending-messages>`;
}

function threadSection(home: Home, name: string, now: number): string | undefined {
  for (const saved of readThreads(home).filter(({ agent }) => agent === name)) {
    const thread = refreshed(saved);
    // A run that ended before its first reply holds only its prompt, and must not hide the one before it.
    if (thread.summary || thread.messages.some(({ role }) => role === 'assistant')) return recordOf(thread, now);
  }
  return undefined;
}

/** What an agent is told at its start: its task and pending messages, and after a downfall also why, and its thread. */
export function promptFor(
  home: Home,
  { name, agent }: Unit,
  down: Downfall | undefined,
  now: number,
): string | undefined {
  if (!agent) return undefined;
  const time = (at: number): string => new Date(at).toISOString();
  const recovery =
    down &&
    `mac-pressure restarted you at ${time(now)}. Reason, noted at ${time(down.at)}: ${down.text}. ` +
      'Check what state your work is in before you repeat a step, then carry on.';
  const sections = [recovery, agent.prompt, pendingSection(agent.inbox), down && threadSection(home, name, now)];
  return sections.filter(Boolean).join('\n\n') || undefined;
}
