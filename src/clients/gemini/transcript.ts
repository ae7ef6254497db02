import {
  type Entry,
  type Fields,
  type LineReader,
  partsOf,
  textOf,
} from '../../sessions/continuity/transcript/format.ts';
import { inside } from '../../sessions/continuity/transcript/injected.ts';

const REPLY_TO_SUMMARY = 'Got it. Thanks for the additional context!';

function entryOf(line: Fields): Entry | undefined {
  const parts = partsOf(line.displayContent ?? line.content).filter((part) => !part.thought);
  const text = textOf(parts);
  if (line.type === 'gemini') {
    if (text === REPLY_TO_SUMMARY) return undefined;
    return { role: 'assistant', text, midTurn: Array.isArray(line.toolCalls) && line.toolCalls.length > 0 };
  }
  if (line.type !== 'user') return { midTurn: false };
  if (text.startsWith('<session_context>')) return undefined;
  const summary = inside('state_snapshot', text);
  return summary ? { role: 'summary', text: summary } : { role: 'user', text, midTurn: true };
}

export function createGeminiReader(): LineReader {
  // A message is written again each time it changes, and a rewind takes back everything from one message on.
  const seen = new Set<string>();
  let rewoundTo: unknown;
  return (line) => {
    rewoundTo ??= line.$rewindTo;
    if (typeof line.id !== 'string' || seen.has(line.id)) return undefined;
    seen.add(line.id);
    if (rewoundTo === undefined) return entryOf(line);
    if (line.id === rewoundTo) rewoundTo = undefined;
    return undefined;
  };
}
