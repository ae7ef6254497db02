import { CLIENT_IDS } from '../../clients/index.ts';
import { PROCESS_KINDS } from '../../core/snapshot.ts';
import type { KindAndTool } from '../../programs/catalogue.ts';
import { tryReadJson, writeAtomically } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import { markedClients } from './markers.ts';
import { type Member, type Session, servesOthers } from './member.ts';

/** What was seen of a process that cannot be seen again later. */
export type Recollection = Pick<
  Member,
  'role' | 'legacy' | 'owner' | 'thread' | 'isGuessed' | 'isDetached' | 'isStranger' | 'isInner' | 'rolePpid'
>;

export interface Memory {
  sessions: Session[];
  /** By instance id, which no other process ever has. */
  processes: Map<string, Recollection>;
}

type Facts = Omit<Recollection, 'owner'>;
// In the file, an instance id has the key `birth`.
type SavedProcess = Facts & { birth: string; owner?: number };
type SavedSession = Omit<Session, 'instanceId'> & { birth?: string };

const isRole = (role: KindAndTool | undefined): boolean =>
  !!role && PROCESS_KINDS.includes(role.kind) && /^[\w.-]{0,30}$/.test(role.tool ?? '');

const isSession = (session: Session | undefined): boolean =>
  !!session &&
  Number.isInteger(session.pid) &&
  CLIENT_IDS.includes(session.client) &&
  Number.isFinite(session.startedAt) &&
  Array.isArray(session.tokens) &&
  (session.markers === undefined || (typeof session.markers?.tokens === 'object' && session.markers.tokens !== null));

/** A file that is missing, torn or of another version means starting afresh. */
export function loadMemory(home: Home): Memory {
  const saved = tryReadJson(home.owners) as
    | { v?: number; sessions?: SavedSession[]; processes?: SavedProcess[] }
    | undefined;
  const { v, sessions: stored, processes } = saved ?? {};
  if (v !== 1 || !Array.isArray(stored) || !stored.every(isSession) || !Array.isArray(processes)) {
    return { sessions: [], processes: new Map() };
  }
  const sessions = stored.map(({ birth, ...session }): Session => ({ ...session, instanceId: birth }));
  const sound = processes.filter((entry) => isRole(entry?.role) && (!entry.legacy || isRole(entry.legacy)));
  const recall = (entry: SavedProcess): Recollection => ({
    ...plainFacts(entry),
    owner: typeof entry.owner === 'number' ? sessions[entry.owner] : undefined,
  });
  return { sessions, processes: new Map(sound.map((entry) => [entry.birth, recall(entry)])) };
}

/** Whatever else is known of a process can be read from it again. */
export function isWorthSaving({ owner, isStranger, markers, role, nature }: Member): boolean {
  const isMarkedStranger = !!isStranger && !!markers && markedClients(markers).length > 0;
  return !!owner || isMarkedStranger || (role.kind !== nature.kind && !servesOthers(role));
}

const plainRole = ({ kind, tool }: KindAndTool): KindAndTool => ({ kind, tool });

function plainFacts({ role, legacy, thread, isGuessed, isDetached, isStranger, isInner, rolePpid }: Facts): Facts {
  return {
    role: plainRole(role),
    legacy: legacy && plainRole(legacy),
    thread,
    isGuessed,
    isDetached,
    isStranger,
    isInner,
    rolePpid,
  };
}

export function formatMemory(sessions: Session[], members: Member[]): string {
  const numbers = new Map(sessions.map((session, n) => [session, n]));
  const processes = members.map(
    (member): SavedProcess => ({
      birth: member.process.instanceId,
      ...plainFacts(member),
      owner: member.owner && numbers.get(member.owner),
    }),
  );
  const stored = sessions.map(({ folder: _, variables: __, instanceId, ...kept }) => ({ ...kept, birth: instanceId }));
  return JSON.stringify({ v: 1, sessions: stored, processes });
}

/** Whether it was written. A full or read-only home must not stop the probe. */
export function saveMemory(home: Home, text: string): boolean {
  try {
    writeAtomically(home.owners, text);
    return true;
  } catch {
    return false;
  }
}
