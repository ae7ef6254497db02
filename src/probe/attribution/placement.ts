import { markedClients, sameMark } from './markers.ts';
import { adoptsOrphans, isHost, type Member, type Session } from './member.ts';
import { type Evidence, ownerByMarks } from './owner-by-marks.ts';

const TOKENS_PER_SESSION = 16;

type Relative = Pick<Member, 'nature'> & { process: { pgid: number } };

/** A launcher and the client that it starts are one session. A client that a command starts leads a group of its own. */
export function isInnerClient({ nature, process }: Relative, parent: Relative | undefined): boolean {
  return (
    !!parent?.nature.isLauncher &&
    !nature.isShared &&
    parent.nature.client === nature.client &&
    parent.process.pgid === process.pgid
  );
}

/** Remembers the id that a session gives its children, to know its orphans by. */
function learnToken(session: Session, { markers }: Member): void {
  const token = markers?.tokens[session.client];
  if (!token || token === session.markers?.tokens[session.client] || session.tokens.includes(token)) return;
  session.tokens = [...session.tokens.slice(1 - TOKENS_PER_SESSION), token];
}

/** Marks that its parent lacks: it was adopted by a subreaper, and comes from a session nearer than the parent's. */
function hasOwnMarks({ markers }: Member, parent: Member): boolean {
  if (!markers || !parent.markers) return false;
  const inherited = parent.markers;
  return markedClients(markers).some((client) => !sameMark(client, markers, inherited));
}

/** Decides the owner of a process at first sight. Its parent has been placed already. */
export function place(member: Member, parent: Member | undefined, evidence: Evidence): void {
  if (parent?.nature.client) {
    member.owner = parent.session ?? parent.owner;
    if (member.owner) learnToken(member.owner, member);
  } else if (!parent || adoptsOrphans(parent)) {
    // The first process of a PID namespace brings its marks from outside, and so does all that it starts.
    const sharesInitsMarks = parent?.process.pid === 1 && !hasOwnMarks(member, parent) && !!parent.markers;
    member.owner = member.process.ppid === 0 || sharesInitsMarks ? undefined : ownerByMarks(member, evidence);
  } else if (parent.isStranger || isHost(parent.role)) {
    member.isStranger = true;
  } else {
    member.owner = (hasOwnMarks(member, parent) ? ownerByMarks(member, evidence) : undefined) ?? parent.owner;
  }
}
