import { type Entry, type Fields, fieldsOf, partsOf, textOf } from '../../sessions/continuity/transcript/format.ts';
import { inside, withoutInjected } from '../../sessions/continuity/transcript/injected.ts';

/** The summary, without what Claude Code says around it. */
function bareSummary(text: string): string {
  const [body = ''] = withoutInjected(text).split('\n\nIf you need specific details from before compaction');
  return body.replace(/^This session is being continued.{0,400}?\nSummary:\n/s, '');
}

function userEntry(line: Fields, parts: Fields[]): Entry | undefined {
  const text = textOf(parts);
  if (line.isCompactSummary) return { role: 'summary', text: bareSummary(text) };
  if (line.isMeta || text.startsWith('Base directory for this skill:')) return undefined;
  if (text.startsWith('[Request interrupted') || text.startsWith('<local-command-')) return { midTurn: false };
  if (fieldsOf(line.origin).kind === 'task-notification' || parts.some((part) => part.type === 'tool_result')) {
    return { midTurn: true };
  }
  const command = text.startsWith('<command-') ? inside('command-name', text) : undefined;
  if (!command) return { role: 'user', text, midTurn: true };
  // A bare slash command says nothing about the work. Its arguments are the person's words.
  const words = inside('command-args', text);
  return words ? { role: 'user', text: `${command} ${words}` } : undefined;
}

export function readClaudeLine(line: Fields): Entry | undefined {
  if (line.isSidechain) return undefined;
  const message = fieldsOf(line.message);
  const parts = partsOf(message.content);
  if (line.type === 'user') return userEntry(line, parts);
  if (line.type !== 'assistant') return undefined;
  if (line.isApiErrorMessage || message.model === '<synthetic>') return { midTurn: false };
  return { role: 'assistant', text: textOf(parts), midTurn: parts.some((part) => part.type === 'tool_use') };
}
