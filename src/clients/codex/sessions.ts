import { join } from 'node:path';
import * as z from 'zod/mini';
import { pathWord } from '../../core/safe-text.ts';
import { KiB } from '../../core/units.ts';
import { readJson, tryList, tryReadStart } from '../../store/files.ts';
import type { ClientHost, ClientSessions } from '../sessions.ts';
import { newestFirst } from '../transcripts.ts';
import { transcripts } from './transcripts.ts';

const daemonFile = z.lazy(() => z.object({ pid: z.number() }));

const FOLDER_OPTION = /^(-C=?|--cd(=|$))/;

/** The app server. That of the terminal sessions is the child of whichever started first, and must not end with it. */
const host: ClientHost = {
  readHeader(transcript) {
    // The first line also holds the model's instructions, so only its start is read, as text.
    const header = tryReadStart(transcript, 16 * KiB) ?? '';
    return {
      isIn: (cwd) => header.includes(`"cwd":${JSON.stringify(cwd)}`),
      beganBefore: (at) => Date.parse(/"timestamp":"([^"]+)"/.exec(header)?.[1] ?? '') < at,
      // A front end's source is a word, and a subagent's is an object that names its parent.
      isSubagent: header.includes('"source":{'),
    };
  },
  countLoaded: ({ folder }) => tryList(join(folder, 'thread-writer-locks')).filter((name) => name[0] !== '.').length,
  folderIn(words) {
    const place = words.findIndex((word) => FOLDER_OPTION.test(word));
    return words[place] && (words[place].replace(FOLDER_OPTION, '') || words[place + 1]);
  },
  stopCommand(pid, { folder }) {
    const isManaged = readJson(join(folder, 'app-server-daemon', 'daemon.pid'), daemonFile)?.pid === pid;
    return isManaged ? `CODEX_HOME=${pathWord(folder)} codex app-server daemon stop` : undefined;
  },
  endsCommands: 'about a minute later',
};

export const sessions: ClientSessions = {
  read({ cwd, openTranscripts }) {
    // A conversation stays open after `/new` or `/resume`, and may work on.
    const written = newestFirst(openTranscripts);
    const main = written.length > 1 ? written.find(({ path }) => !host.readHeader(path).isSubagent) : undefined;
    const transcript = main?.path ?? openTranscripts[0];
    const sideTranscripts = openTranscripts.filter((path) => path !== transcript);
    const sessionId = transcript && transcripts.sessionIdOf(transcript);
    return { cwd, transcript, sideTranscripts, sessionId, lastActiveAt: written[0]?.modifiedAt };
  },
  openTranscriptPattern: /\/sessions\/.*\/rollout-[^/]*\.jsonl$/,
  isSpareClaimed: undefined,
  host,
  resume: { byId: 'codex resume', withoutId: 'codex resume' },
  slashCommands: { exit: '/exit', clear: '/clear', compact: '/compact' },
  mcp: {
    tables: ({ folder }, cwd) => [
      { scope: 'project', file: join(cwd, '.codex', 'config.toml'), keys: ['mcp_servers'] },
      { scope: 'user', file: join(folder, 'config.toml'), keys: ['mcp_servers'] },
    ],
    switchOff: 'give its [mcp_servers] table in .codex/config.toml the one line enabled = false',
  },
  outputFiles: ({ folder }) => [[join(folder, 'log'), '*']],
  outputPaths: [/\/\.codex\/log\/[^/]+\.log$/],
};
