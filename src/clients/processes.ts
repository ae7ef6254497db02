import type { Conduct } from '../core/session.ts';
import type { Classification } from '../programs/classify.ts';
import type { Program } from '../programs/program.ts';
import type { Invocation } from './invocation.ts';

/** What one process of a client is. The same program is also run as a helper, a daemon or a tool. */
export interface ClientProcessKind extends Classification {
  /** It owns what it starts: it is a session, or a host that runs its sessions' commands itself. */
  isOwner?: boolean;
  /** A script, which may start the real client as its child. */
  isLauncher?: boolean;
  /** It was started ahead of need, and is a session only once a conversation has claimed it. */
  isSpare?: boolean;
}

/** The variables that a client sets for its commands. They show where an orphan came from. */
interface MarkVariables {
  /** The session's id. The first that is set counts. */
  sessionId: string[];
  /** The PID of the client's process. */
  pid: string | undefined;
  /** Says only that some session of this client started the process. */
  flag: string | undefined;
}

/** How to tell a client's processes, and what they start, in the process table. */
export interface ClientProcesses {
  /** Matches the name of its program, or of its npm package. */
  names: RegExp;
  /** Matches the path of a program whose name does not tell. */
  paths: RegExp | undefined;
  /** Other names by which a command line may start it, such as its npm package's without the scope. */
  aliases: string[];
  /** The program of its maker's desktop app, which is the person's and no session. */
  desktopApp: string | undefined;
  /** The name of PID 1 in the sandbox that it makes for a command, if that is not `bwrap`. */
  sandboxInit: RegExp | undefined;
  /** Is asked only about a program that `names` or `paths` matched. */
  classify(program: Program): ClientProcessKind;
  marks: MarkVariables;
  /** How a command differs from an MCP server: only a command leads a process group, or only a command is marked. */
  commandsAreToldBy: 'group' | 'marks';
  /** Matches every variable that says "this runs inside a session". A supervised agent must not inherit those. */
  insideVariables: RegExp;
  /** Its commands die when it ends, even those that were started to live on. */
  commandsEndWithIt: boolean;
  /** The signal on which it leaves as by its own exit command, with 0. */
  exitSignal: NodeJS.Signals | undefined;
  /** Whether a person is there, as far as the environment of its hooks and commands says. */
  conductIn: ((env: NodeJS.ProcessEnv) => Conduct | undefined) | undefined;
  /** Whether the session runs without a person. Asked when the environment does not say. May throw. */
  isHeadless(invocation: Invocation, env: NodeJS.ProcessEnv, transcriptStart: string | undefined): boolean;
}
