import { join } from 'node:path';
import { MiB } from '../core/units.ts';
import { fileName } from '../process/launch.ts';
import type { OpenFile } from '../process/types.ts';
import { readSmallFile, tryList, tryParseJson, tryStat } from '../store/files.ts';
import { clientFolder } from './folders.ts';
import type { Session } from './ownership/member.ts';

export interface Transcript {
  path: string;
  modifiedAt: number;
}

/** Those that exist, the last written first. */
export function newestFirst(paths: string[]): Transcript[] {
  return paths
    .flatMap((path) => {
      const modifiedAt = tryStat(path)?.mtimeMs;
      return modifiedAt === undefined ? [] : { path, modifiedAt };
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}

export function claudeTranscriptPath({ variables }: Session, cwd: string, sessionId: string): string {
  return join(clientFolder('claude', variables), 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
}

/** Codex keeps its transcripts open. Names begin with the time, and subagents start after the main thread. */
export function codexTranscriptPaths(open: OpenFile[]): string[] {
  const paths = open.map(({ path }) => path).filter((path) => /\/sessions\/.*\/rollout-[^/]*\.jsonl$/.test(path));
  return [...new Set(paths)].sort();
}

export const codexSessionId = (path: string): string | undefined =>
  /([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/.exec(path)?.[1];

/** Gemini's chats for the session's folder. Nothing in them names the process. */
export function geminiTranscriptPaths({ variables, folder }: Session): string[] {
  if (!folder) return [];
  const root = clientFolder('gemini', variables);
  const index = tryParseJson(readSmallFile(join(root, 'projects.json'), MiB)) as {
    projects?: Record<string, unknown>;
  } | null;
  const project = index?.projects?.[folder];
  const chats = join(root, 'tmp', fileName(typeof project === 'string' ? project : folder), 'chats');
  const names = tryList(chats).filter((name) => /^session-.*\.jsonl?$/.test(name));
  return names
    .sort()
    .slice(-200)
    .map((name) => join(chats, name));
}
