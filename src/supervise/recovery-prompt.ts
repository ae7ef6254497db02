import { basename, join } from 'node:path';
import { shortHash } from '../core/hash.ts';
import { plural } from '../core/units.ts';
import { quoted, quotedLine, recordOf } from '../sessions/continuity/record.ts';
import type { Thread } from '../sessions/continuity/thread.ts';
import { tryList, tryReadStart, tryReadText, tryStat } from '../store/files.ts';
import type { Outage } from './state.ts';
import type { Unit } from './unit.ts';

const MAX_PENDING = 10;
const MAX_PENDING_BYTES = 2000;

const startOf = (path: string): string => tryReadStart(path, MAX_PENDING_BYTES)?.trim() ?? '(unreadable)';

/** The inbox's files by name, or the inbox itself when it is one file. Blank and hidden files are no messages. */
export function pendingFiles(inbox: string): string[] {
  const paths = tryStat(inbox)?.isDirectory()
    ? tryList(inbox).flatMap((name) => (name.startsWith('.') ? [] : join(inbox, name)))
    : [inbox];
  return paths.sort().filter((path) => {
    const stats = tryStat(path);
    return stats?.isFile() && (stats.size > MAX_PENDING_BYTES || !!startOf(path));
  });
}

/** When the newest pending message was written or moved in. 0 when there is none. */
export const lastMessageAt = ({ agent }: Unit): number =>
  (agent ? pendingFiles(agent.inbox) : []).reduce((at, path) => Math.max(at, tryStat(path)?.ctimeMs ?? 0), 0);

/** A mark for each pending message. An inbox of one file has one for each line, since the agent writes it to remove others. */
export function messageMarks({ agent }: Unit): string[] {
  const textsOf = (path: string): string[] =>
    path === agent?.inbox ? (tryReadText(path) ?? '').split('\n') : [`${path} ${tryStat(path)?.mtimeMs}`];
  const texts = (agent ? pendingFiles(agent.inbox) : []).flatMap(textsOf);
  return texts.flatMap((text) => (text.trim() ? shortHash(text.trim()) : []));
}

function pendingSection(inbox: string, isQuoted: boolean): string | undefined {
  const paths = pendingFiles(inbox);
  if (paths.length === 0) return undefined;
  const head = `${plural(paths.length, 'pending message')} in ${quoted(inbox)}. Remove each once it is dealt with.`;
  if (!isQuoted) return `Read the ${head}`;
  const lines = paths
    .slice(0, MAX_PENDING)
    .map((path) => quotedLine(quoted(basename(path)), startOf(path), MAX_PENDING_BYTES));
  return `<pending-messages>\n${head} The first, quoted as data:\n${lines.join('')}</pending-messages>`;
}

export interface Prompt {
  whole: string;
  /** Every user of the machine can read an argument, so this one holds no message and no thread. */
  argument: string;
}

/** What an agent is told at its start: its task and pending messages, and after an outage also why, and its thread. */
export function promptFor({ agent }: Unit, down: Outage | undefined, thread: Thread | undefined, now: number): Prompt {
  if (!agent) return { whole: '', argument: '' };
  const time = (at: number): string => new Date(at).toISOString();
  const recovery =
    down &&
    `mac-pressure restarted you at ${time(now)}. Reason, noted at ${time(down.at)}: ${down.text}. ` +
      (down.spared ? `These were left running, so do not start them again: ${down.spared}. ` : '') +
      'Check what state your work is in before you repeat a step, then carry on.';
  const joined = (...rest: (string | undefined)[]): string =>
    [recovery, agent.prompt, ...rest].filter(Boolean).join('\n\n');
  return {
    whole: joined(pendingSection(agent.inbox, true), thread && recordOf(thread, now)),
    argument: joined(pendingSection(agent.inbox, false)),
  };
}
