import { markedClients, markedPid, sameMark } from './marks.ts';
import { type Evidence, ownerByMarks } from './owner-by-marks.ts';
import { adoptsOrphans, type Owner, servesOthers, type TrackedProcess } from './tracked-process.ts';

const TOKENS_PER_SESSION = 16;

/** Remembers the id that a session gives its children, to know its orphans by. */
function learnToken(owner: Owner, { marks }: TrackedProcess): void {
  const token = marks?.tokens[owner.client];
  if (!token || token === owner.marks?.tokens[owner.client] || owner.tokens.includes(token)) return;
  owner.tokens = [...owner.tokens.slice(1 - TOKENS_PER_SESSION), token];
}

/** Whether it has marks that its parent lacks. Then a subreaper has adopted it, and it may come from another session. */
function hasOwnMarks({ marks }: TrackedProcess, parent: TrackedProcess): boolean {
  if (!marks || !parent.marks) return false;
  const inherited = parent.marks;
  return markedClients(marks).some((client) => !sameMark(client, marks, inherited));
}

/** A host gives each command the id of its conversation. An id that the host itself inherited names an outer session. */
function ownThread({ client, isHost, marks: inherited }: Owner, { marks }: TrackedProcess): string | undefined {
  const token = isHost ? marks?.tokens[client] : undefined;
  return token && token !== inherited?.tokens[client] ? token : undefined;
}

/** Whether the process's marks point to this very owner, and not just to its client. */
function isNamedBy({ pid, client, isHost, tokens }: Owner, { marks }: TrackedProcess): boolean {
  return !!isHost || markedPid(client, marks) === pid || tokens.includes(marks?.tokens[client] ?? '');
}

function findOwner(tracked: TrackedProcess, parent: TrackedProcess | undefined, evidence: Evidence): Owner | undefined {
  if (parent?.program.client) {
    const owner = parent.asOwner ?? parent.owner;
    if (owner) learnToken(owner, tracked);
    return owner;
  }
  if (!parent || adoptsOrphans(parent)) {
    // The first process of a PID namespace brings its marks from outside, and so does all that it starts.
    const sharesInitsMarks = parent?.process.pid === 1 && !hasOwnMarks(tracked, parent) && !!parent.marks;
    return tracked.process.ppid === 0 || sharesInitsMarks ? undefined : ownerByMarks(tracked, evidence);
  }
  const marked = hasOwnMarks(tracked, parent) ? ownerByMarks(tracked, evidence) : undefined;
  // Ancestry that can be seen gives way only to a living session, and only where both environments could be read.
  const isTrusted = !parent.owner || (marked?.endedAt === undefined && !parent.marks?.isHidden);
  return (isTrusted ? marked : undefined) ?? parent.owner;
}

/** Decides the owner of a process: by its ancestry where that can be seen, else by its marks. Its parent has been done. */
export function assignOwner(tracked: TrackedProcess, parent: TrackedProcess | undefined, evidence: Evidence): void {
  if (parent && !parent.program.client && !adoptsOrphans(parent) && (parent.isStranger || servesOthers(parent.role))) {
    tracked.isStranger = true;
    return;
  }
  const owner = findOwner(tracked, parent, evidence);
  const above = parent?.owner === owner ? parent : undefined;
  tracked.owner = owner;
  tracked.thread = owner && (above?.thread ?? ownThread(owner, tracked));
  const isNamed = !owner || !!parent?.program.client || isNamedBy(owner, tracked);
  tracked.isGuessed = (!isNamed && (above ? above.isGuessed : true)) || undefined;
}
