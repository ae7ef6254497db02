// Notes from the monitor to one session's agent, which that session's hooks deliver. A session's subagents share its
// process, so each of them reads a note once. The shell entry starts Node while the folder holds any file:
//   <pid>_<thread>_<time>.txt   the note
//   <note>.<reader>             that reader has had it
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { elapsedMs } from '../core/cadence.ts';
import { attempt } from '../core/errors.ts';
import { isSameSession, type SessionRef } from '../core/session.ts';
import { DAY_MS, KiB, MINUTE_MS } from '../core/units.ts';
import { isPidFree } from '../process/identity.ts';
import { tryList, tryReadText, tryStat, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

import { NOTE_NAME, wholeName } from '../store/layout.ts';

const MAX_NOTE_BYTES = 4 * KiB;
/** A note that has been read stays this long, for the subagent whose command it is about. */
const READ_LIFE_MS = MINUTE_MS;
const UNREAD_LIFE_MS = DAY_MS;
/** An agent that was away reads only the latest. */
const MAX_DELIVERED = 4;

let lastAt = 0;

/** Never throws. */
export function leaveNote({ notes }: Home, { pid, thread = '' }: SessionRef, text: string): void {
  lastAt = Math.max(lastAt + 1, Date.now());
  attempt(() => writeAtomically(join(notes, `${pid}_${thread}_${lastAt}.txt`), text));
}

interface Note {
  name: string;
  session: SessionRef;
  at: number;
  /** The names of the files that say who has had it. */
  readBy: string[];
}

function listNotes(folder: string): Note[] {
  const names = tryList(folder);
  const pattern = wholeName(NOTE_NAME);
  return names.flatMap((name) => {
    const [, pid, thread, at] = pattern.exec(name) ?? [];
    const readBy = names.filter((other) => other.startsWith(`${name}.s`));
    return pid ? { name, session: { pid: Number(pid), thread: thread || undefined }, at: Number(at), readBy } : [];
  });
}

function isOver({ session, at, readBy }: Note, folder: string, now: number): boolean {
  const isLongRead = (name: string): boolean =>
    elapsedMs(tryStat(join(folder, name))?.mtimeMs ?? 0, now) > READ_LIFE_MS;
  return isPidFree(session.pid) || elapsedMs(at, now) > UNREAD_LIFE_MS || readBy.some(isLongRead);
}

/** Removes the notes that nobody will read, and returns the rest. */
export function tidyNotes({ notes: folder }: Home, now: number): Note[] {
  return listNotes(folder).filter((note) => {
    if (!isOver(note, folder, now)) return true;
    for (const name of [...note.readBy, note.name]) attempt(() => rmSync(join(folder, name)));
    return false;
  });
}

/** The notes that this reader has not had, oldest first. `findSession` is called only if there is any note. */
export function takeNotes(
  home: Home,
  reader: string,
  findSession: () => SessionRef | undefined,
  now: number,
): string[] {
  const notes = tidyNotes(home, now);
  const own = notes.length > 0 && findSession();
  const isUnread = ({ name }: Note): boolean =>
    attempt(() => writeFileSync(join(home.notes, `${name}.${reader}`), '', { flag: 'wx', mode: 0o600 })) !== 'EEXIST';
  return notes
    .filter((note) => own && isSameSession(note.session, own) && isUnread(note))
    .sort((a, b) => a.at - b.at)
    .slice(-MAX_DELIVERED)
    .flatMap(({ name }) => tryReadText(join(home.notes, name), MAX_NOTE_BYTES) ?? []);
}
