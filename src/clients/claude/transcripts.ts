import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { tryList } from '../../store/files.ts';
import { inside, withoutInjected } from '../injected-text.ts';
import { type ClientTranscripts, content, type Entry, type Part, textOf } from '../transcripts.ts';
import { hasScheduledTask } from './schedule.ts';

const lineSchema = z.lazy(() =>
  z.object({
    type: lenient(z.string()),
    message: lenient(z.object({ content, model: lenient(z.string()), stop_reason: lenient(z.string()) })),
    origin: lenient(z.object({ kind: z.string() })),
    isSidechain: lenient(z.boolean()),
    isMeta: lenient(z.boolean()),
    isCompactSummary: lenient(z.boolean()),
    isApiErrorMessage: lenient(z.boolean()),
  }),
);

type Line = z.infer<typeof lineSchema>;

const partsOf = ({ message }: Line, type: string): Part[] =>
  message?.content?.filter((part) => part.type === type) ?? [];

/** The summary, without what Claude Code says around it. */
function bareSummary(text: string): string {
  const [body = ''] = withoutInjected(text).split('\n\nIf you need specific details from before compaction');
  return body.replace(/^This session is being continued.{0,400}?\nSummary:\n/s, '');
}

function userEntry(line: Line): Entry | undefined {
  const text = textOf(line.message?.content);
  if (line.isCompactSummary) return { role: 'summary', text: bareSummary(text) };
  // A Stop hook can tell it to go on, after a reply that looked like the last.
  if (line.isMeta && text.startsWith('Stop hook feedback')) return { midTurn: true };
  if (line.isMeta || text.startsWith('Base directory for this skill:')) return undefined;
  if (text.startsWith('[Request interrupted')) return { midTurn: false };
  if (text.startsWith('<local-command-')) return { midTurn: false, isAside: true };
  const answers = partsOf(line, 'tool_result').map(({ tool_use_id = '' }) => tool_use_id);
  if (line.origin?.kind === 'task-notification' || answers.length > 0) return { midTurn: true, answers };
  const command = text.startsWith('<command-') ? inside('command-name', text) : undefined;
  if (!command) return { role: 'user', text, midTurn: true };
  // A bare slash command says nothing about the work. Its arguments are the person's words.
  const words = inside('command-args', text);
  return words ? { role: 'user', text: `${command} ${words}` } : { isBareCommand: true };
}

function readLine(json: object): Entry | undefined {
  const line = lineSchema.parse(json);
  if (line.isSidechain) return undefined;
  if (line.type === 'user') return userEntry(line);
  if (line.type !== 'assistant') return undefined;
  if (line.isApiErrorMessage || line.message?.model === '<synthetic>') return { midTurn: false };
  const isLast = line.message?.stop_reason === 'end_turn';
  const calls = partsOf(line, 'tool_use').map(({ id = '' }) => id);
  return { role: 'assistant', text: textOf(line.message?.content), midTurn: calls.length > 0, isLast, calls };
}

export const subagentsFolderOf = (transcript: string): string => `${transcript.replace(/\.jsonl$/, '')}/subagents`;

function transcriptsIn(folder: string, depth: number): string[] {
  return tryList(folder).flatMap((name) => {
    if (/^agent-.*\.jsonl$/.test(name)) return join(folder, name);
    return depth > 0 ? transcriptsIn(join(folder, name), depth - 1) : [];
  });
}

export const transcripts: ClientTranscripts = {
  createReader: () => readLine,
  sessionIdOf: (path) => basename(path, '.jsonl'),
  // Those of a workflow lie two folders down.
  subagentsOf: (path) => transcriptsIn(subagentsFolderOf(path), 2),
  hasScheduledTask,
  compactionMark: '"subtype":"compact_boundary"',
};
