import { join } from 'node:path';
import { writeAtomically } from '../../src/store/files.ts';
import { tempFolder } from './sandbox.ts';

let clock = Date.UTC(2026, 0, 1);
function stamp(at) {
  clock += 1000;
  return new Date(at ?? clock).toISOString();
}

const claudeLine = (type, content, { at, ...fields } = {}) => ({
  type,
  message: { role: type, content },
  timestamp: stamp(at),
  ...fields,
});
const codexLine = (type, payload, { at, ...fields } = {}) => ({ timestamp: stamp(at), type, payload, ...fields });
const codexMessage = (role, texts, fields = {}) => ({
  type: 'message',
  role,
  content: [texts].flat().map((text) => ({ type: 'input_text', text })),
  ...fields,
});
const geminiLine = (type, content, { at, ...fields } = {}) => ({
  id: `m${clock}`,
  timestamp: stamp(at),
  type,
  content,
  ...fields,
});

/** Builders of transcript lines in each client's format. `at` in the last argument sets a line's time. */
export const LINES = {
  claude: {
    line: claudeLine,
    user: (text, fields) => claudeLine('user', text, fields),
    assistant: (text, fields) => claudeLine('assistant', [{ type: 'text', text }], fields),
    compaction: (text, { at } = {}) => [
      { type: 'system', subtype: 'compact_boundary', timestamp: stamp(at) },
      claudeLine('user', `This session is being continued, in short.\nSummary:\n${text}`, {
        isCompactSummary: true,
        at,
      }),
    ],
  },
  codex: {
    line: codexLine,
    message: codexMessage,
    user: (text, fields) => codexLine('response_item', codexMessage('user', text), fields),
    assistant: (text, fields) => codexLine('response_item', codexMessage('assistant', text), fields),
    compaction: (text, fields) => [
      codexLine('response_item', codexMessage('assistant', text), { ...fields, metadata: { compaction_output: true } }),
      codexLine('compacted', { message: `Another language model wrote this:\n${text}` }, fields),
    ],
  },
  gemini: {
    line: geminiLine,
    user: (text, fields) => geminiLine('user', [{ text }], fields),
    assistant: (text, fields) => geminiLine('gemini', text, fields),
    compaction: (text, fields) => [
      geminiLine('user', [{ text: `<state_snapshot>${text}</state_snapshot>` }], fields),
      geminiLine('gemini', [{ text: 'Got it. Thanks for the additional context!' }], fields),
    ],
  },
};

export const jsonLines = (lines) =>
  lines
    .flat()
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');

export function writeTranscript(lines, path = join(tempFolder(), 'transcript.jsonl')) {
  writeAtomically(path, jsonLines(lines));
  return path;
}
