import { join } from 'node:path';
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { MiB } from '../../core/units.ts';
import { fileName } from '../../process/launch.ts';
import { readJson, tryList } from '../../store/files.ts';
import type { ClientSessions, SessionProcess, SessionState } from '../sessions.ts';
import { newestFirst } from '../transcripts.ts';

/** From a working folder to the name of its folder under `tmp`. */
const projectsFile = z.lazy(() => z.object({ projects: z.record(z.string(), lenient(z.string())) }));

const MAX_CHATS = 200;

/** The latest chats in a working folder. Nothing in them names the process. */
function chatsIn(folder: string, cwd: string): string[] {
  const project = readJson(join(folder, 'projects.json'), projectsFile, MiB)?.projects[cwd] ?? cwd;
  const chats = join(folder, 'tmp', fileName(project), 'chats');
  return tryList(chats)
    .filter((name) => /^session-.*\.jsonl?$/.test(name))
    .sort()
    .slice(-MAX_CHATS)
    .map((name) => join(chats, name));
}

function read({ folder, cwd, startedAt, sharesCwd }: SessionProcess): SessionState {
  const written = newestFirst(cwd ? chatsIn(folder, cwd) : []).filter(({ modifiedAt }) => modifiedAt >= startedAt);
  return {
    cwd,
    transcript: sharesCwd ? undefined : written[0]?.path,
    possibleTranscripts: written.map(({ path }) => path),
    // A call is written to the chat only once it has ended.
    mayAwaitCommands: true,
    lastActiveAt: written[0]?.modifiedAt,
  };
}

export const sessions: ClientSessions = {
  read,
  openTranscriptPattern: undefined,
  isSpareClaimed: undefined,
  host: undefined,
  resume: { byId: 'gemini --resume', withoutId: 'gemini -i /resume' },
  slashCommands: { exit: '/exit', clear: '/clear', compact: '/compress' },
  mcp: {
    tables: ({ folder }, cwd) => [
      { scope: 'project', file: join(cwd, '.gemini', 'settings.json'), keys: ['mcpServers'] },
      { scope: 'user', file: join(folder, 'settings.json'), keys: ['mcpServers'] },
    ],
    switchOff: 'add its name to mcp.excluded in .gemini/settings.json',
  },
  outputFiles: ({ folder }) => [[join(folder, 'tmp'), '*', 'tool-outputs', '*']],
  outputPaths: [/\/\.gemini\/tmp\/[^/]+\/tool-outputs\/[^/]+$/],
};
