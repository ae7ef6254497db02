// Clients set variables, their marks, for the commands that they start. Those still name the session when ancestry is lost.
import * as z from 'zod/mini';
import { ALL_CLIENTS, CLIENT_IDS, CLIENTS, type ClientId } from '../../clients/index.ts';
import { shortHash } from '../../core/hash.ts';
import { fileName, type Launch, type WantedVariables } from '../../process/launch.ts';

/** Variables that a multiplexer or an editor sets for what runs inside it. */
const SURROUNDINGS = ['TMUX', 'STY', 'ZELLIJ_SESSION_NAME', 'VSCODE_PID', 'NVIM', 'INSIDE_EMACS', 'TERM_PROGRAM'];

const MARK_VARIABLES = ALL_CLIENTS.flatMap(({ processes: { marks } }) => [
  ...marks.sessionId,
  marks.pid,
  marks.flag,
]).filter((name) => name !== undefined);

/** All that is ever taken from a process's environment. Bash and zsh put the program that they started in `_`. */
export const WANTED_VARIABLES: WantedVariables = {
  names: [
    ...MARK_VARIABLES,
    ...ALL_CLIENTS.flatMap(({ folderVariables }) => folderVariables),
    ...SURROUNDINGS,
    ...['HOME', 'TMPDIR', 'PWD', '_'],
  ],
  marks: MARK_VARIABLES,
  pids: ALL_CLIENTS.flatMap(({ processes }) => processes.marks.pid ?? []),
};

type PidKey = `${ClientId}Pid`;

const optionalPid = z.optional(z.int());
const flag = z.optional(z.boolean());

/** What a process's environment says about the sessions above it. */
export const marksSchema = z.object({
  /** For each client that gives one, the PID of its process. */
  ...(Object.fromEntries(CLIENT_IDS.map((id) => [`${id}Pid`, optionalPid])) as Record<PidKey, typeof optionalPid>),
  /** For each client that left a mark: a hash of its session's id, or '' where it gives none. */
  tokens: z.partialRecord(z.enum(CLIENT_IDS), z.string()),
  /** A hash that changes when the environment passes through a multiplexer or an editor. */
  surroundings: z.string(),
  /** Its environment could not be read, so the lack of a mark means nothing. */
  isHidden: flag,
  ignoresHangup: flag,
  /** Its shell started it through `nohup`. */
  isUnderNohup: flag,
  isUnderSetsid: flag,
});

export type Marks = z.infer<typeof marksSchema>;

/** A session's id is kept only as this hash. */
export const tokenOf = (id: string): string => shortHash(id) + shortHash(`${id.length}${id}`);

/** The hashed id that the commands of this transcript's conversation carry. */
export const threadOfTranscript = (client: ClientId, path: string): string =>
  tokenOf(CLIENTS[client].transcripts?.sessionIdOf(path) ?? '');

export function marksOf({
  variables,
  isHidden,
  ignoresHangup,
}: Pick<Launch, 'variables' | 'isHidden' | 'ignoresHangup'>): Marks {
  const pids: Pick<Marks, PidKey> = {};
  const tokens: Marks['tokens'] = {};
  for (const { id, processes } of ALL_CLIENTS) {
    const { sessionId: idNames, pid: pidName = '', flag: flagName = '' } = processes.marks;
    const sessionId = idNames.map((name) => variables[name]).find(Boolean);
    const hasPid = /^[1-9]\d{0,6}$/.test(variables[pidName] ?? '');
    if (hasPid) pids[`${id}Pid`] = Number(variables[pidName]);
    if (sessionId || hasPid || variables[flagName]) tokens[id] = sessionId ? tokenOf(sessionId) : '';
  }
  const surroundings = shortHash(SURROUNDINGS.map((name) => variables[name]).join('\0'));
  const starter = fileName(variables._ ?? '');
  return {
    ...pids,
    tokens,
    surroundings,
    isHidden,
    ignoresHangup,
    // Of `setsid nohup`, `_` holds only the first word. Where the ignored hang-up cannot be seen, assume the second.
    isUnderNohup: starter === 'nohup' || (starter === 'setsid' && ignoresHangup === undefined),
    isUnderSetsid: starter === 'setsid' || undefined,
  };
}

export const markedClients = ({ tokens }: Marks): ClientId[] => Object.keys(tokens) as ClientId[];

export const markedPid = (client: ClientId, marks: Marks | undefined): number | undefined => marks?.[`${client}Pid`];

/** Whether both carry the same mark of this client, as they do when one inherited it from the other. */
export function sameMark(client: ClientId, a: Marks, b: Marks): boolean {
  return a.tokens[client] === b.tokens[client] && markedPid(client, a) === markedPid(client, b);
}

export const sameMarks = (a: Marks, b: Marks): boolean =>
  [...markedClients(a), ...markedClients(b)].every((client) => sameMark(client, a, b));
