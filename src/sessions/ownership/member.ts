import type { ClientId } from '../../clients/index.ts';
import type { RecognisedProgram } from '../../clients/recognise.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import type { Variables } from '../../process/launch.ts';
import type { ProcessIo } from '../../process/types.ts';
import type { KindAndTool } from '../../programs/catalogue.ts';
import { PROTECTED_KINDS } from '../../signals/who-may-end-what.ts';
import type { Markers } from './markers.ts';

/** A client's process that owns what it starts, living or ended: a session, or a host of several. */
export interface Session {
  pid: number;
  client: ClientId;
  isHost?: boolean;
  /** Absent for one that ended before the monitor could see it. */
  instanceId?: string;
  startedAt: number;
  endedAt?: number;
  /** What it inherited itself, from any session further out. */
  markers?: Markers;
  /** The hashed ids that its children were seen to carry. */
  tokens: string[];
  /** These two stay in memory. */
  folder?: string;
  variables?: Variables;
}

/** One process, and all that has been worked out about it. */
export interface Member {
  process: ProcessFacts;
  nature: RecognisedProgram;
  /** Absent until its launch has been read. */
  markers?: Markers;
  /** `PWD`, kept in memory for a process with a mark. */
  folder?: string;
  /** Its nature, or what it takes from the process that started it. */
  role: KindAndTool;
  /** What a worker that it starts takes from it. */
  legacy?: KindAndTool;
  /** The session that this process is. */
  session?: Session;
  /** It is the client behind a launcher, which is the session. */
  isInner?: boolean;
  /** It is a spare that no conversation has claimed yet. */
  isUnclaimed?: boolean;
  /** The nearest session that started it. */
  owner?: Session;
  /** When its owner is a host: the conversation that started it. */
  thread?: string;
  /** Only the time and the folder point to its owner. A session that came and went unseen would fit as well. */
  isGuessed?: boolean;
  /** It, or what started it, was made to outlive its terminal. */
  isDetached?: boolean;
  /** Read once its session has ended, or beside a search. `null` when that failed. */
  ties?: (ProcessIo & { hasOutsideClient?: boolean }) | null;
  /** It was started below something that passes environments on to strangers, so its marks prove nothing. */
  isStranger?: boolean;
  /** Its owner, or the lack of one, is final. */
  isPlaced: boolean;
  /** The parent under which its role was worked out. Under any other it has been adopted, and keeps that role. */
  rolePpid?: number;
  /** Its role is final, until it runs another program. */
  isSettled: boolean;
  /** The number of the last table that listed it. */
  count: number;
  /** What the last snapshot said of it, and the row that this was made from. */
  told?: { process: ProcessFacts; ties: Member['ties']; reading: ProcessReading };
}

/** Every field is there from the start: a scan runs faster over objects of one shape. */
export const newMember = (process: ProcessFacts, nature: RecognisedProgram): Member => ({
  process,
  nature,
  markers: undefined,
  folder: undefined,
  role: nature,
  legacy: undefined,
  session: undefined,
  isInner: undefined,
  isUnclaimed: undefined,
  owner: undefined,
  thread: undefined,
  isGuessed: undefined,
  isDetached: undefined,
  ties: undefined,
  isStranger: undefined,
  isPlaced: false,
  rolePpid: undefined,
  isSettled: false,
  count: 0,
  told: undefined,
});

const PROCESS_MANAGERS = new Set<string | undefined>(['pm2', 'supervisord']);

/** Serves the person, the system or several sessions, whoever started it. No session owns it or what it starts. */
export const servesOthers = ({ kind, tool }: KindAndTool): boolean =>
  (PROTECTED_KINDS.has(kind) && kind !== 'agent') || kind === 'app' || PROCESS_MANAGERS.has(tool);

/** An init process or a subreaper: being its child says nothing about where a process came from. */
export const adoptsOrphans = ({ process, nature }: Member): boolean =>
  process.pid === 1 || (nature.kind === 'system' && /^(systemd|tini|docker-init|dumb-init|init)$/.test(process.name));
