// Clients set variables, their marks, for the commands that they start. Those still name the session when ancestry is lost.
import * as z from 'zod/mini';
import { ALL_CLIENTS, CLIENT_IDS, CLIENTS, type ClientId } from '../../clients/index.ts';
import { shortHash } from '../../core/hash.ts';
import { tokenOf } from '../../core/session.ts';
import { type ProcessFacts, parsePid } from '../../process/facts.ts';
import type { Launch, WantedVariables } from '../../process/launch.ts';
import { firstWordOf, START_VARIABLES, startMarksOf } from '../../programs/plain-start.ts';

/** Variables that a multiplexer or an editor sets for what runs inside it. */
const SURROUNDINGS = ['TMUX', 'STY', 'ZELLIJ_SESSION_NAME', 'VSCODE_PID', 'NVIM', 'INSIDE_EMACS', 'TERM_PROGRAM'];

const REPORT_OPTION = /^--(output-?file|junit-?xml|test-reporter-destination|reporter-options?|coverage)\b/i;
const PAGE_OPTION = /^--?(print-to-pdf|screenshot|dump-dom)(=|$)/;

const MARK_VARIABLES = ALL_CLIENTS.flatMap(({ processes: { marks } }) => [
  ...marks.sessionId,
  marks.pid,
  marks.flag,
]).filter((name) => name !== undefined);

/** All that is ever taken from a process's environment. */
export const WANTED_VARIABLES: WantedVariables = {
  names: [
    ...MARK_VARIABLES,
    ...ALL_CLIENTS.flatMap(({ folderVariables }) => folderVariables),
    ...SURROUNDINGS,
    ...START_VARIABLES,
    ...['HOME', 'TMPDIR', 'PWD', 'npm_lifecycle_script'],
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
  /** Its options ask for a report in a file, or tell a browser to save a page. */
  writesReport: flag,
  /** A hash of `_`, which a shell sets for the program that it starts. */
  firstWord: z.optional(z.string()),
  /** Its command began with the program itself, or with a starter whose package script does. */
  isPlain: flag,
  /** Its command began with a wrapper such as `nice` or `env`, which `nohup` may have followed. */
  isWrapped: flag,
  /** A hash of the package script that it runs under, if that may have used `nohup` or started something else first. */
  doubtfulScript: z.optional(z.string()),
});

export type Marks = z.infer<typeof marksSchema>;

/** The hashed id that the commands of this transcript's conversation carry. */
export const threadOfTranscript = (client: ClientId, path: string): string =>
  tokenOf(CLIENTS[client].transcripts?.sessionIdOf(path) ?? '');

export function marksOf(
  { variables, isHidden, argv = [] }: Pick<Launch, 'variables'> & Partial<Launch>,
  { ignoresHangup, pid: ownPid, pgid }: Partial<ProcessFacts> = {},
  tool?: string,
): Marks {
  const pids: Pick<Marks, PidKey> = {};
  const tokens: Marks['tokens'] = {};
  for (const { id, processes } of ALL_CLIENTS) {
    const { sessionId: idNames, pid: pidName = '', flag: flagName = '' } = processes.marks;
    const sessionId = idNames.map((name) => variables[name]).find(Boolean);
    const pid = parsePid(variables[pidName]);
    if (pid) pids[`${id}Pid`] = pid;
    if (sessionId || pid || variables[flagName]) tokens[id] = sessionId ? tokenOf(sessionId) : '';
  }
  const surroundings = shortHash(SURROUNDINGS.map((name) => variables[name]).join('\0'));
  const starter = firstWordOf({ variables });
  return {
    ...pids,
    tokens,
    surroundings,
    isHidden,
    ignoresHangup,
    // Of `setsid nohup`, `_` holds only the first word. Where the ignored hang-up cannot be seen, assume the second.
    isUnderNohup: starter === 'nohup' || (starter === 'setsid' && ignoresHangup === undefined),
    isUnderSetsid: starter === 'setsid' || undefined,
    writesReport: argv.some((word) => REPORT_OPTION.test(word) || PAGE_OPTION.test(word)) || undefined,
    firstWord: starter ? shortHash(starter) : undefined,
    // The command that a client ran itself leads its group.
    ...startMarksOf({ argv, variables }, { tool, isOwnWord: ownPid !== undefined && ownPid === pgid }),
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
