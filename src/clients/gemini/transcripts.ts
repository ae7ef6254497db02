import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { KiB } from '../../core/units.ts';
import { tryReadStart } from '../../store/files.ts';
import { inside } from '../injected-text.ts';
import { type ClientTranscripts, content, type Entry, type LineReader, textOf } from '../transcripts.ts';

const lineSchema = z.lazy(() =>
  z.object({
    id: lenient(z.string()),
    type: lenient(z.string()),
    content,
    displayContent: content,
    toolCalls: lenient(z.array(z.unknown())),
    $rewindTo: lenient(z.string()),
  }),
);

const REPLY_TO_SUMMARY = 'Got it. Thanks for the additional context!';
/** Any other notice, such as a hook's message, can come in the middle of a turn. */
const ENDS_TURN = /^(Request cancelled|User cancelled|Agent execution stopped|\[API Error)/;

function entryOf(line: z.infer<typeof lineSchema>): Entry | undefined {
  const text = textOf((line.displayContent ?? line.content)?.filter((part) => !part.thought));
  if (line.type === 'gemini') {
    const midTurn = !!line.toolCalls?.length;
    // Their answers follow as a message of the user.
    const calls = midTurn ? [line.id ?? ''] : [];
    return text === REPLY_TO_SUMMARY
      ? undefined
      : { role: 'assistant', text, midTurn, isLast: !midTurn && !!text, calls };
  }
  if (line.type !== 'user') return ENDS_TURN.test(text) ? { midTurn: false } : undefined;
  if (text.startsWith('<session_context>')) return undefined;
  const summary = inside('state_snapshot', text);
  return summary ? { role: 'summary', text: summary } : { role: 'user', text, midTurn: true };
}

function createReader(): LineReader {
  // A message is written again each time it changes, and a rewind takes back everything from one message on.
  const seen = new Set<string>();
  let rewoundTo: string | undefined;
  return (json) => {
    const line = lineSchema.parse(json);
    rewoundTo ??= line.$rewindTo;
    if (line.id === undefined || seen.has(line.id)) return undefined;
    seen.add(line.id);
    if (rewoundTo === undefined) return entryOf(line);
    if (line.id === rewoundTo) rewoundTo = undefined;
    return undefined;
  };
}

export const transcripts: ClientTranscripts = {
  createReader,
  // The file's name holds only the start of the id. Its first line has all of it.
  sessionIdOf: (path) => /^\{\s*"sessionId":\s*"([\w-]+)"/.exec(tryReadStart(path, KiB) ?? '')?.[1],
  compactionMark: '</state_snapshot>',
};
