import type { Variables } from '../process/launch.ts';

/** An id that can stand in a command, and be no option there, or in a file's name. */
export const PLAIN_ID = /^\w[\w-]{0,99}$/;

/** Where a client keeps its files, when started with these variables. */
export interface ClientPlace {
  variables: Variables;
  /** What `Client.folder` gives for them. */
  folder: string;
}

/** What the process table shows of a living session. */
export interface SessionProcess extends ClientPlace {
  pid: number;
  startedAt: number;
  cwd: string | undefined;
  /** Its open files that `openTranscriptPattern` matches, sorted. */
  openTranscripts: string[];
  /** Another session of this client works in the same folder. */
  sharesCwd: boolean;
}

/** The command that makes a daemon let go of a background session, which it would start again after any signal. */
export interface StopCommand {
  command: string;
  args: string[];
  env: Variables;
}

/** What a client's own files say of a living session. Its strings are outside text, and never enter a snapshot. */
export interface SessionState {
  cwd?: string;
  sessionId?: string;
  transcript?: string;
  /** It has been given a prompt, and no transcript of that can be found. */
  isUnsaved?: boolean;
  /** Where nothing ties a transcript to the process: all that may be its own. */
  possibleTranscripts?: string[];
  /** Its other conversations and subagents, where the process holds their transcripts open. */
  sideTranscripts?: string[];
  status?: 'busy' | 'idle' | 'waiting';
  /** Though its turn seems over, it would go on once a command of it has ended. */
  mayAwaitCommands?: boolean;
  /** Left out when nothing tells, since a guess could get a working session closed. */
  lastActiveAt?: number;
  backgroundStop?: StopCommand;
}

/** For a client whose sessions share one server, a host, which holds their transcripts and runs their commands. */
export interface ClientHost {
  /** What the start of a transcript says of its conversation. */
  readHeader(transcript: string): {
    isIn(cwd: string | undefined): boolean;
    beganBefore(at: number): boolean;
    isSubagent: boolean;
  };
  /** How many conversations are loaded. That includes those with no prompt yet, which have no transcript. */
  countLoaded(place: ClientPlace): number;
  /** The folder that a terminal's arguments tell it to work in, as typed. Its process stays where it was started. */
  folderIn(words: string[]): string | undefined;
  /** A shell line that stops this host. `undefined` where there is none, as for one that an app or an editor runs. */
  stopCommand(pid: number, place: ClientPlace): string | undefined;
  /** When the host ends a conversation's commands, once its terminal has left. Ends a sentence. */
  endsCommands: string;
}

/** A table of MCP servers in a JSON or TOML file. */
export interface McpTable {
  /** `user` starts them in every session. */
  scope: 'user' | 'local' | 'project';
  file: string;
  keys: string[];
}

/** A folder, and the names below it. `*` stands for any one name. */
export type FilePattern = [root: string, ...names: string[]];

/** What a client's files and commands offer for listing and closing its sessions. */
export interface ClientSessions {
  read(session: SessionProcess, now: number): SessionState;
  /** Matches the path of a transcript, for a client that keeps those open. */
  openTranscriptPattern: RegExp | undefined;
  /** Whether a conversation has taken over a spare process. */
  isSpareClaimed: ((spare: ClientPlace & { pid: number; startedAt: number }) => boolean) | undefined;
  host: ClientHost | undefined;
  /** The id follows `byId`. With `withoutId` the client offers a list: its latest may be another session's. */
  resume: { byId: string; withoutId: string };
  /** What the person types in a session to leave it, to start its conversation afresh, and to shorten that. */
  slashCommands: { exit: string; clear: string; compact: string };
  mcp:
    | {
        /** The narrowest scope first, as the client ranks them. */
        tables(place: ClientPlace, cwd: string): McpTable[];
        /** How to switch a server off in one project. Never by removing its entry, which may hold a token's only copy. */
        switchOff: string;
      }
    | undefined;
  /** Where to look for its task output and logs. */
  outputFiles(place: ClientPlace, uid: number): FilePattern[];
  /**
   * Of those, the files that surely hold nobody's work, so that we may advise emptying them. Narrower on purpose: a
   * variable can move the client's folder to where the person keeps files too.
   */
  outputPaths: RegExp[];
}
