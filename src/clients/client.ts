import type { HeadlessJob } from './headless-job.ts';
import type { ClientHooks } from './hooks.ts';
import type { ClientPermissions } from './permissions.ts';
import type { ClientProcesses } from './processes.ts';
import type { ClientSessions } from './sessions.ts';
import type { ClientSetup } from './setup.ts';
import type { ClientTranscripts } from './transcripts.ts';

/**
 * All that we know about one agent client. Each part is one file in the client's folder, and has its type in the file of
 * the same name beside this one. No key is optional: a client that lacks something says so with `undefined`.
 */
export interface Client<Id extends string = string> {
  /** Its name in our flags, files and JSON. */
  id: Id;
  /** Its name for people. */
  title: string;
  /** The program that starts it. */
  command: string;
  /** Where it keeps its settings and transcripts, when started with this environment. */
  folder(env: NodeJS.ProcessEnv): string;
  /** The variables that move its files. They are read from its processes, and given to our login services. */
  folderVariables: string[];
  processes: ClientProcesses;
  sessions: ClientSessions;
  /** Without them its threads hold only what hooks report, and only activity shows that a turn is under way. */
  transcripts: ClientTranscripts | undefined;
  /** The events that we register for, and the form of their calls and answers. */
  hooks: ClientHooks;
  /** Where and how its settings file holds hooks. */
  setup: ClientSetup;
  permissions: ClientPermissions;
  /** For `batch`. `undefined` for a client that cannot be held to a job's limits. */
  headlessJob: HeadlessJob | undefined;
}
