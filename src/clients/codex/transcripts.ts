import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { type ClientTranscripts, content, type Entry, type Part, textOf } from '../transcripts.ts';

const payloadSchema = z.lazy(() =>
  z.object({
    type: lenient(z.string()),
    role: lenient(z.string()),
    call_id: lenient(z.string()),
    content,
    message: content,
    error: z.optional(z.unknown()),
    internal_chat_message_metadata_passthrough: lenient(z.object({ content_item_kinds: z.array(lenient(z.string())) })),
  }),
);

const lineSchema = z.lazy(() =>
  z.object({
    type: lenient(z.string()),
    payload: z.catch(payloadSchema, {}),
    metadata: lenient(z.object({ compaction_output: z.optional(z.unknown()) })),
  }),
);

const MID_TURN = new Map<string | undefined, boolean>([
  ['task_started', true],
  ['task_complete', false],
  ['turn_aborted', false],
]);

/** Newer versions say where each part came from. In older ones, the project's instructions show by their heading. */
function typedParts(payload: z.infer<typeof payloadSchema>): Part[] | undefined {
  return payload.content?.filter(({ text }, index) => {
    const kind = payload.internal_chat_message_metadata_passthrough?.content_item_kinds[index] ?? 'unknown';
    return kind === 'unknown' ? !text?.startsWith('# AGENTS.md instructions') : kind.startsWith('user.');
  });
}

function readLine(json: object): Entry | undefined {
  const { type, payload, metadata } = lineSchema.parse(json);
  if (type === 'event_msg')
    return { midTurn: MID_TURN.get(payload.type), isLast: payload.type === 'task_complete' && !payload.error };
  if (type === 'compacted') {
    return { role: 'summary', text: textOf(payload.message).replace(/^Another language model.*\n/, '') };
  }
  if (type !== 'response_item') return undefined;
  if (payload.call_id) return { [payload.type?.endsWith('_output') ? 'answers' : 'calls']: [payload.call_id] };
  if (payload.type !== 'message') return undefined;
  if (payload.role === 'user') return { role: 'user', text: textOf(typedParts(payload)) };
  if (payload.role !== 'assistant' || metadata?.compaction_output) return undefined;
  return { role: 'assistant', text: textOf(payload.content) };
}

export const transcripts: ClientTranscripts = {
  createReader: () => readLine,
  sessionIdOf: (path) => /([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl$/.exec(path)?.[1],
  compactionMark: '"type":"compacted"',
};
