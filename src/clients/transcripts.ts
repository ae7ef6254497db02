import * as z from 'zod/mini';
import { lenient } from '../core/lenient.ts';
import { tryStat } from '../store/files.ts';

/** What one line of a transcript adds to the conversation. */
export interface Entry {
  role?: 'user' | 'assistant' | 'summary';
  text?: string;
  /** Whether the agent still had work to do once this line was written. */
  midTurn?: boolean;
  /** The model has ended its turn by itself, and was not cut short by an error or an interruption. */
  isLast?: boolean;
  /** The person typed it, though it has no words of theirs. */
  isBareCommand?: boolean;
  /** It is written between turns, as by a command of the client's own. */
  isAside?: boolean;
  /** The ids of the tool calls that it begins, and of those that it answers. */
  calls?: string[];
  answers?: string[];
}

/** Is given each line of one transcript, newest first. Never throws, whatever the object holds. */
export type LineReader = (json: object) => Entry | undefined;

/** How to read a client's transcripts: files of one JSON object a line, with the line's time in `timestamp`. */
export interface ClientTranscripts {
  createReader(): LineReader;
  /** The id of the session that wrote a transcript, where the file tells. */
  sessionIdOf(path: string): string | undefined;
  /** The transcripts of its subagents, which can work on inside the client after the session's own turn. */
  subagentsOf?(path: string): string[];
  /** Whether it has set itself a task for later, which only its living process would run. */
  hasScheduledTask?(path: string, now: number): boolean;
  /** Text that only the line of a compaction holds. */
  compactionMark: string | undefined;
}

const part = z.lazy(() =>
  z.object({
    type: lenient(z.string()),
    text: lenient(z.string()),
    thought: z.optional(z.unknown()),
    id: lenient(z.string()),
    tool_use_id: lenient(z.string()),
  }),
);

export type Part = z.infer<typeof part>;

const textAsParts = z.lazy(() =>
  z.pipe(
    z.string(),
    z.transform((text): Part[] => [{ text }]),
  ),
);

/** A message's content, which every client writes as a string or as a list of parts. */
export const content = z.lazy(() => lenient(z.union([z.array(z.catch(part, {})), textAsParts])));

export const textOf = (parts: Part[] = []): string => parts.flatMap(({ text }) => text ?? []).join('\n');

interface TranscriptFile {
  path: string;
  modifiedAt: number;
}

/** Those that exist, the last written first. */
export function newestFirst(paths: string[]): TranscriptFile[] {
  return paths
    .flatMap((path) => {
      const modifiedAt = tryStat(path)?.mtimeMs;
      return modifiedAt === undefined ? [] : { path, modifiedAt };
    })
    .sort((a, b) => b.modifiedAt - a.modifiedAt);
}
