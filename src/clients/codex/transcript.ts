import { type Entry, type Fields, fieldsOf, partsOf, textOf } from '../../sessions/continuity/transcript/format.ts';

const MID_TURN = new Map<unknown, boolean>([
  ['task_started', true],
  ['task_complete', false],
  ['turn_aborted', false],
]);

/** Newer versions say where each part came from. In older ones, the project's instructions show by their heading. */
function typedParts(payload: Fields): Fields[] {
  const kinds = fieldsOf(payload.internal_chat_message_metadata_passthrough).content_item_kinds;
  return partsOf(payload.content).filter((part, index) => {
    const kind = Array.isArray(kinds) ? String(kinds[index] ?? 'unknown') : 'unknown';
    return kind === 'unknown' ? !textOf([part]).startsWith('# AGENTS.md instructions') : kind.startsWith('user.');
  });
}

export function readCodexLine(line: Fields): Entry | undefined {
  const payload = fieldsOf(line.payload);
  if (line.type === 'event_msg') return { midTurn: MID_TURN.get(payload.type) };
  if (line.type === 'compacted') {
    return { role: 'summary', text: textOf(partsOf(payload.message)).replace(/^Another language model.*\n/, '') };
  }
  if (line.type !== 'response_item' || payload.type !== 'message') return undefined;
  if (payload.role === 'user') return { role: 'user', text: textOf(typedParts(payload)) };
  if (payload.role !== 'assistant' || fieldsOf(line.metadata).compaction_output) return undefined;
  return { role: 'assistant', text: textOf(partsOf(payload.content)) };
}
