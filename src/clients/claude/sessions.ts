import { join } from 'node:path';
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { KiB } from '../../core/units.ts';
import { readJson, tryList } from '../../store/files.ts';
import { userFolder } from '../../store/home.ts';
import type { ClientSessions, FilePattern, SessionProcess, SessionState, StopCommand } from '../sessions.ts';
import { PLAIN_ID } from '../sessions.ts';
import { newestFirst } from '../transcripts.ts';

/** Claude Code keeps one such file for each living session. */
const registryEntry = z.lazy(() =>
  z.object({
    pid: z.number(),
    startedAt: z.coerce.number(),
    sessionId: lenient(z.string().check(z.regex(PLAIN_ID))),
    cwd: lenient(z.string().check(z.startsWith('/'))),
    /** `shell` is idle with a command in the background. */
    status: lenient(z.enum(['busy', 'idle', 'waiting', 'shell'])),
    statusUpdatedAt: lenient(z.number()),
    promptedAt: lenient(z.number()),
    /** `bg` for a background session. */
    kind: lenient(z.string()),
    jobId: lenient(z.string().check(z.regex(PLAIN_ID))),
    spare: lenient(z.boolean()),
  }),
);

type RegistryEntry = z.infer<typeof registryEntry>;

/** On Linux our start times move with the clock, and Claude Code's do not. */
const CLOCK_SLACK_MS = 5000;

function readRegistry({
  pid,
  startedAt,
  folder,
}: Pick<SessionProcess, 'pid' | 'startedAt' | 'folder'>): RegistryEntry | undefined {
  const entry = readJson(join(folder, 'sessions', `${pid}.json`), registryEntry, 64 * KiB);
  // A killed session leaves its entry behind, and a later process may get the same PID.
  const isCurrent = entry?.pid === pid && entry.startedAt >= startedAt - CLOCK_SLACK_MS;
  return isCurrent && !entry.spare ? entry : undefined;
}

export const transcriptPath = (folder: string, cwd: string, sessionId: string): string =>
  join(folder, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);

/** A long path is shortened in its folder's name, and a conversation can be resumed from another folder. */
const inEveryProject = (folder: string, sessionId: string): string[] =>
  tryList(join(folder, 'projects')).map((name) => join(folder, 'projects', name, `${sessionId}.jsonl`));

/** The variables lead the command to the daemon that has the job. */
function stopCommand(jobId: string, { variables }: SessionProcess): StopCommand {
  const env = { HOME: variables.HOME ?? process.env.HOME, CLAUDE_CONFIG_DIR: variables.CLAUDE_CONFIG_DIR };
  return { command: 'claude', args: ['stop', jobId], env };
}

function read(session: SessionProcess, now: number): SessionState {
  const entry = readRegistry(session);
  const { cwd = session.cwd, sessionId, statusUpdatedAt, promptedAt, kind, jobId } = entry ?? {};
  const status = entry?.status === 'shell' ? undefined : entry?.status;
  // A dialog hides whether it has such a command.
  const mayAwaitCommands = entry?.status === 'shell' || status === 'waiting' || undefined;
  let [transcript] = newestFirst(cwd && sessionId ? [transcriptPath(session.folder, cwd, sessionId)] : []);
  if (sessionId && promptedAt) transcript ??= newestFirst(inEveryProject(session.folder, sessionId))[0];
  const isUnsaved = promptedAt && !transcript ? true : undefined;
  // An idle client still appends housekeeping to its transcript, so the status comes first.
  const lastActiveAt = status === 'busy' ? now : ((status && statusUpdatedAt) ?? transcript?.modifiedAt);
  const backgroundStop = kind === 'bg' && jobId ? stopCommand(jobId, session) : undefined;
  return {
    cwd,
    sessionId,
    status,
    mayAwaitCommands,
    transcript: transcript?.path,
    isUnsaved,
    lastActiveAt,
    backgroundStop,
  };
}

export const sessions: ClientSessions = {
  read,
  openTranscriptPattern: undefined,
  isSpareClaimed: (spare) => readRegistry(spare) !== undefined,
  host: undefined,
  resume: { byId: 'claude --resume', withoutId: 'claude --resume' },
  slashCommands: { exit: '/exit', clear: '/clear', compact: '/compact' },
  mcp: {
    tables({ variables }, cwd) {
      const file = join(variables.CLAUDE_CONFIG_DIR ?? userFolder(variables), '.claude.json');
      return [
        { scope: 'local', file, keys: ['projects', cwd, 'mcpServers'] },
        { scope: 'project', file: join(cwd, '.mcp.json'), keys: ['mcpServers'] },
        { scope: 'user', file, keys: ['mcpServers'] },
      ];
    },
    switchOff: 'type /mcp and disable it',
  },
  outputFiles({ variables, folder }, uid) {
    const temporary = [variables.CLAUDE_CODE_TMPDIR, variables.TMPDIR, '/tmp'].filter((root) => root !== undefined);
    return [
      ...temporary.map((root): FilePattern => [join(root, `claude-${uid}`), '*', '*', 'tasks', '*']),
      [join(folder, 'debug'), '*'],
    ];
  },
  outputPaths: [
    // In a temporary folder, or under a project's path with dashes for slashes: a person's folder can be `claude-4` too.
    /\/((tmp|T)\/claude-\d+\/|claude-\d+\/-)([^/]+\/){1,2}tasks\/[^/]+\.output$/,
    /\/\.claude\/debug\/[^/]+\.(txt|log)$/,
  ],
};
