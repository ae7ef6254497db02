// Tells what a process or a command line is. src/programs knows every program but the clients, which are added here.

import type { Launch } from '../process/launch.ts';
import { classify } from '../programs/classify.ts';
import { bareName, type Program, programOf } from '../programs/program.ts';
import { type Weight, weighLine } from '../programs/weigh.ts';
import type { Client } from './client.ts';
import { ALL_CLIENTS, type ClientId } from './index.ts';
import type { ClientProcessKind } from './processes.ts';

/** What a process is by its own command line, before its place in the tree is known. */
export interface RecognisedProgram extends Omit<ClientProcessKind, 'isOwner'> {
  /** Set on a session's process, and on a host that runs its sessions' commands itself. */
  client?: ClientId;
}

/** An installer may name the binary after its version. */
const VERSION_NAME = /^\d+\.\d+\.\d+(-[\w.]+)?$/;

const byName = (name: string): Client<ClientId> | undefined =>
  ALL_CLIENTS.find(({ processes }) => processes.names.test(name));

const byPath = (path: string): Client<ClientId> | undefined =>
  ALL_CLIENTS.find(({ processes }) => processes.paths?.test(path));

/** Goes by argv[0], since a client also runs its own binary under the name of a tool that is built into it. */
function clientOf({ name, path }: Program, executable: string): Client<ClientId> | undefined {
  const client = byName(name) ?? byPath(path);
  if (client || !VERSION_NAME.test(name)) return client;
  return byPath(executable) ?? byName(bareName(executable));
}

const isDesktopApp = (name: string): boolean => ALL_CLIENTS.some(({ processes }) => processes.desktopApp === name);

/** Only as the sole argument: on macOS the words of a prompt pass for arguments. */
const onlyDescribesItself = ({ args }: Program): boolean => /^(--version|--help|-[hvV])$/.test(args.join(' '));

export function recognise(launch: Pick<Launch, 'executable' | 'argv'>): RecognisedProgram {
  const program = programOf(launch);
  const client = clientOf(program, launch.executable);
  if (client) {
    if (onlyDescribesItself(program)) return { kind: 'other' };
    const { isOwner, ...found } = client.processes.classify(program);
    return isOwner ? { ...found, client: client.id } : found;
  }
  return isDesktopApp(program.name) || isDesktopApp(bareName(launch.executable))
    ? { kind: 'app' }
    : classify(launch, program);
}

/** Whether a process of this name may turn out to be a client, once its command line has been read. */
export const couldBeClient = (name: string): boolean =>
  VERSION_NAME.test(name) ||
  /^(node|bun|deno)/.test(name) ||
  ALL_CLIENTS.some(({ command }) => name.startsWith(command));

export const isSandboxInit = (name: string): boolean =>
  name.startsWith('bwrap') || ALL_CLIENTS.some(({ processes }) => processes.sandboxInit?.test(name));

const CLIENT_COMMANDS = ALL_CLIENTS.flatMap(({ command, processes }) => [command, ...processes.aliases]);

/** Whether a shell command line is heavy. To start another agent is. */
export const weighCommand = (line: string): Weight => weighLine(line, CLIENT_COMMANDS);
