import { markedClients, markedPid, sameMark } from './markers.ts';
import { adoptsOrphans, type Member, type Session, servesOthers } from './member.ts';
import { type Evidence, ownerByMarks } from './owner-by-marks.ts';

const TOKENS_PER_SESSION = 16;

type Relative = Pick<Member, 'nature'> & { process: { pgid: number } };

/** A launcher and the client that it starts are one session. A client that a command starts leads a group of its own. */
export function isInnerClient({ nature, process }: Relative, parent: Relative | undefined): boolean {
  return (
    !!parent?.nature.isLauncher &&
    nature.kind === 'agent' &&
    !nature.isSpare &&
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

/** A host gives each command the id of its conversation. One that the host inherited itself names another. */
function ownThread({ client, isHost, markers: inherited }: Session, { markers }: Member): string | undefined {
  const token = isHost ? markers?.tokens[client] : undefined;
  return token && token !== inherited?.tokens[client] ? token : undefined;
}

function isNamedBy({ pid, client, isHost, tokens }: Session, { markers }: Member): boolean {
  return !!isHost || markedPid(client, markers) === pid || tokens.includes(markers?.tokens[client] ?? '');
}

function findOwner(member: Member, parent: Member | undefined, evidence: Evidence): Session | undefined {
  if (parent?.nature.client) {
    const owner = parent.session ?? parent.owner;
    if (owner) learnToken(owner, member);
    return owner;
  }
  if (!parent || adoptsOrphans(parent)) {
    // The first process of a PID namespace brings its marks from outside, and so does all that it starts.
    const sharesInitsMarks = parent?.process.pid === 1 && !hasOwnMarks(member, parent) && !!parent.markers;
    return member.process.ppid === 0 || sharesInitsMarks ? undefined : ownerByMarks(member, evidence);
  }
  const marked = hasOwnMarks(member, parent) ? ownerByMarks(member, evidence) : undefined;
  // Ancestry that can be seen gives way only to a living session, and only where both environments could be read.
  const isTrusted = !parent.owner || (marked?.endedAt === undefined && !parent.markers?.isHidden);
  return (isTrusted ? marked : undefined) ?? parent.owner;
}

/** Decides the owner of a process at first sight. Its parent has been placed already. */
export function place(member: Member, parent: Member | undefined, evidence: Evidence): void {
  if (parent && !parent.nature.client && !adoptsOrphans(parent) && (parent.isStranger || servesOthers(parent.role))) {
    member.isStranger = true;
    return;
  }
  const owner = findOwner(member, parent, evidence);
  const above = parent?.owner === owner ? parent : undefined;
  member.owner = owner;
  member.thread = owner && (above?.thread ?? ownThread(owner, member));
  const isNamed = !owner || !!parent?.nature.client || isNamedBy(owner, member);
  member.isGuessed = (!isNamed && (above ? above.isGuessed : true)) || undefined;
}

/** A test's workers stay in its process group. An unknown program that leaves it means to outlive the test. */
const isDaemonOfTest = ({ nature, process }: Member, parent: Member | undefined): boolean =>
  parent?.role.kind === 'test' && nature.kind === 'other' && !nature.tool && process.pgid !== parent.process.pgid;

/** A session that itself ignores hang-ups hands that down to everything, and then it says nothing. */
export function isDetached(member: Member, parent: Member | undefined): boolean {
  const { markers, owner } = member;
  if (!owner) return false;
  if (isDaemonOfTest(member, parent)) return true;
  const isOwnDoing = markers?.isUnderNohup || (markers?.ignoresHangup && !owner.markers?.ignoresHangup);
  return !!isOwnDoing || (parent?.owner === owner && !parent.nature.client && !!parent.isDetached);
}
