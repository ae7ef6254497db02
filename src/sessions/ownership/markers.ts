import { ALL_CLIENTS, type ClientId } from '../../clients/index.ts';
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
    ...ALL_CLIENTS.flatMap(({ processes }) => processes.folderVariables),
    ...SURROUNDINGS,
    ...['HOME', 'TMPDIR', 'PWD', '_'],
  ],
  marks: MARK_VARIABLES,
  pids: ALL_CLIENTS.flatMap(({ processes }) => processes.marks.pid ?? []),
};

/** For each client that gives one, the PID of its process. The key is the client's id and `Pid`, also when saved. */
type MarkedPids = Partial<Record<`${ClientId}Pid`, number>>;

/** What a process's environment says about the sessions above it. Identifiers are kept only as hashes. */
export interface Markers extends MarkedPids {
  /** For each client that left a mark: a hash of its session's id, or '' where it gives none. */
  tokens: Partial<Record<ClientId, string>>;
  /** Changes when the environment passes through a multiplexer or an editor. */
  surroundings: string;
  /** Its environment could not be read, so the lack of a mark means nothing. */
  isHidden?: boolean;
  ignoresHangup?: boolean;
  /** Its shell started it through `nohup`. */
  isUnderNohup?: boolean;
  isUnderSetsid?: boolean;
}

export const tokenOf = (id: string): string => shortHash(id) + shortHash(`${id.length}${id}`);

export function markersOf({
  variables,
  isHidden,
  ignoresHangup,
}: Pick<Launch, 'variables' | 'isHidden' | 'ignoresHangup'>): Markers {
  const pids: MarkedPids = {};
  const tokens: Markers['tokens'] = {};
  for (const { id, processes } of ALL_CLIENTS) {
    const { sessionId: idNames, pid: pidName = '', flag = '' } = processes.marks;
    const sessionId = idNames.map((name) => variables[name]).find(Boolean);
    const hasPid = /^[1-9]\d{0,6}$/.test(variables[pidName] ?? '');
    if (hasPid) pids[`${id}Pid`] = Number(variables[pidName]);
    if (sessionId || hasPid || variables[flag]) tokens[id] = sessionId ? tokenOf(sessionId) : '';
  }
  const surroundings = shortHash(SURROUNDINGS.map((name) => variables[name]).join('\0'));
  const starter = fileName(variables._ ?? '');
  return {
    ...pids,
    tokens,
    surroundings,
    isHidden,
    ignoresHangup,
    // The shell names only the first word of `setsid nohup`.
    isUnderNohup: starter === 'nohup' || (starter === 'setsid' && ignoresHangup === undefined),
    isUnderSetsid: starter === 'setsid' || undefined,
  };
}

export const markedClients = ({ tokens }: Markers): ClientId[] => Object.keys(tokens) as ClientId[];

export const markedPid = (client: ClientId, markers: Markers | undefined): number | undefined =>
  markers?.[`${client}Pid`];

/** Whether both carry the same mark of this client, as they do when one inherited it from the other. */
export function sameMark(client: ClientId, a: Markers, b: Markers): boolean {
  return a.tokens[client] === b.tokens[client] && markedPid(client, a) === markedPid(client, b);
}

export const sameMarks = (a: Markers, b: Markers): boolean =>
  [...markedClients(a), ...markedClients(b)].every((client) => sameMark(client, a, b));
