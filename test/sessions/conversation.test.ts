import { appendFileSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLIENT_IDS } from '../../src/clients/index.ts';
import { withoutInjected } from '../../src/clients/injected-text.ts';
import { MiB } from '../../src/core/units.ts';
import { isMidTurn, readConversation, uncompactedSince } from '../../src/sessions/conversation.ts';
import { needsSamples } from '../support/needs.ts';
import { jsonLines, LINES, writeTranscript } from '../support/transcripts.ts';

const saidIn = (client, path) => readConversation(client, path).messages.map(({ role, text }) => `${role}: ${text}`);
const said = (client, lines) => saidIn(client, writeTranscript(lines));

describe.each(CLIENT_IDS)('%s', (client) => {
  const { user, assistant, compaction } = LINES[client];

  test('keeps the last 50 messages, cut to 300 and 2,000 characters', () => {
    const turns = Array.from({ length: 40 }, (_, n) => [
      user(`q${n} ${'x'.repeat(400)}`),
      assistant(`a${n} ${'y'.repeat(3000)}`),
    ]);
    const { messages } = readConversation(client, writeTranscript(turns));
    expect(messages).toHaveLength(50);
    expect(messages[0].text).toBe(`q15 ${'x'.repeat(295)}…`);
    expect(messages[49].text).toBe(`a39 ${'y'.repeat(1995)}…`);
  });

  test('takes the newest summary, and no message from a compaction', () => {
    const path = writeTranscript([user('one'), compaction('old'), compaction('new'), assistant('two')]);
    expect(readConversation(client, path).summary.text).toBe('new');
    expect(saidIn(client, path)).toEqual(['user: one', 'assistant: two']);
  });

  test('a torn line, and lines of another shape, cost only themselves', () => {
    const path = writeTranscript([user('one'), null, 7, { type: 'user', message: 3, payload: [] }, assistant('two')]);
    appendFileSync(path, JSON.stringify(assistant('three')).slice(0, -20));
    expect(saidIn(client, path)).toEqual(['user: one', 'assistant: two']);
  });

  test('finds the last compaction, else the start, and looks no further than the horizon', () => {
    const before = [user('a', { at: 1000 }), user('"type":"compacted" "subtype":"compact_boundary"', { at: 2000 })];
    const after = [user('b', { at: 4000 }), user('c', { at: 5000 })];
    const since = (lines, horizon) => uncompactedSince(client, writeTranscript(lines), horizon, MiB);
    expect(since([before, compaction('s', { at: 3000 }), after], 0)).toBe(3000);
    expect(since([before, after], 0)).toBe(1000);
    const long = Array.from({ length: 300 }, () => user('x'.repeat(1000), { at: 3500 }));
    expect(since([before, long, after], 4000)).toBe(3500);
    expect(since([compaction('s', { at: 3000 }), long, after], 0)).toBe(3000);
    expect(since([compaction('s', { at: 3000 }), before, after], 2500)).toBe(3000);
  });
});

test('Claude Code: system text, skills, tool results and subagents are left out', () => {
  const { user, assistant, line } = LINES.claude;
  expect(
    said('claude', [
      user('<system-reminder>be good</system-reminder>\nFix the cart'),
      user('skill body', { isMeta: true }),
      user([{ type: 'text', text: 'Base directory for this skill: /x\n\nSkill body' }]),
      user([{ type: 'tool_result', content: 'output' }]),
      user('done', { origin: { kind: 'task-notification' } }),
      user('<task-notification>done</task-notification>'),
      user('<command-name>/compact</command-name><command-args></command-args>'),
      user(
        '<command-message>review</command-message><command-name>/review</command-name><command-args>the cart</command-args>',
      ),
      user('<local-command-stdout>ok</local-command-stdout>'),
      user('[Request interrupted by user]'),
      assistant('aside', { isSidechain: true }),
      assistant('API Error', { isApiErrorMessage: true }),
      line('assistant', [
        { type: 'thinking', thinking: 'hm' },
        { type: 'text', text: 'Use <b>bold</b>' },
      ]),
    ]),
  ).toEqual(['user: Fix the cart', 'user: /review the cart', 'assistant: Use <b>bold</b>']);
});

test('Claude Code: a recorded session', (context) => {
  expect(saidIn('claude', needsSamples(context, 'hooks', 'claude-transcript.jsonl'))).toEqual([
    'user: Start the watcher.',
    'assistant: The watcher is running.',
    'assistant: Done.',
  ]);
});

test('Codex: instructions, context and hook text are left out, with or without their labels', () => {
  const { user, line, message } = LINES.codex;
  const labels = { internal_chat_message_metadata_passthrough: { content_item_kinds: ['skills.body', 'user.text'] } };
  expect(
    said('codex', [
      line('response_item', message('developer', 'hook text')),
      user(['# AGENTS.md instructions for /x\nrules', '<environment_context>x</environment_context>']),
      user('<skill>body</skill>'),
      line('response_item', message('user', ['skill body', 'Fix the cart'], labels)),
      line('event_msg', { type: 'user_message', message: 'Fix the cart' }),
    ]),
  ).toEqual(['user: Fix the cart']);
});

test('Gemini: a rewritten message counts once, and a rewound one not at all', () => {
  const { user, assistant } = LINES.gemini;
  expect(
    said('gemini', [
      user('<session_context>files</session_context>'),
      user('<hook_context>warning</hook_context>\n\nFix the cart'),
      assistant('Fix', { id: 'a' }),
      assistant('Fixed', { id: 'a' }),
      user('Undo it', { id: 'b' }),
      assistant('Undone'),
      { $rewindTo: 'b' },
      user('expanded file', { displayContent: [{ text: 'Read @file' }] }),
    ]),
  ).toEqual(['user: Fix the cart', 'assistant: Fixed', 'user: Read @file']);
});

test.each([
  ['claude', LINES.claude.user('go'), true],
  ['claude', LINES.claude.line('assistant', [{ type: 'tool_use' }]), true],
  ['claude', LINES.claude.user([{ type: 'tool_result' }]), true],
  ['claude', LINES.claude.assistant('done'), false],
  ['claude', LINES.claude.user('[Request interrupted by user]'), false],
  ['codex', LINES.codex.line('event_msg', { type: 'task_started' }), true],
  ['codex', LINES.codex.line('event_msg', { type: 'task_complete' }), false],
  ['codex', LINES.codex.line('event_msg', { type: 'turn_aborted' }), false],
  ['gemini', LINES.gemini.user('go'), true],
  ['gemini', LINES.gemini.assistant('', { toolCalls: [{}] }), true],
  ['claude', [LINES.claude.assistant('done'), LINES.claude.user('Stop hook feedback: go on', { isMeta: true })], true],
  ['gemini', LINES.gemini.assistant('done'), false],
  ['gemini', [LINES.gemini.user('go'), LINES.gemini.line('info', "a hook's message")], true],
  ['gemini', [LINES.gemini.assistant('done'), LINES.gemini.line('warning', 'x')], false],
  ['gemini', [LINES.gemini.user('go'), LINES.gemini.line('info', 'Request cancelled.')], false],
  ['gemini', [LINES.gemini.user('go'), LINES.gemini.line('error', '[API Error: 500]')], false],
  ['gemini', LINES.gemini.user('<session_context>x</session_context>'), undefined],
])('%s: whether a turn is open, case %#', (client, line, expected) => {
  expect(isMidTurn(client, writeTranscript([line, { type: 'bookkeeping' }]))).toBe(expected);
});

test('a tag that the person only names stays, and an unclosed block at the start goes', () => {
  expect(withoutInjected('What is <system-reminder> for?')).toBe('What is <system-reminder> for?');
  expect(withoutInjected('<system-reminder>cut sho')).toBe('');
  expect(withoutInjected(`x${'<skill>'.repeat(200_000)}`)).toHaveLength(1_400_001);
});

test('of a 500 MB transcript only the end is read', () => {
  const path = writeTranscript([LINES.claude.user('at the start')]);
  truncateSync(path, 500 * MiB);
  appendFileSync(path, `\n${jsonLines([LINES.claude.user('at the end')])}`);
  expect(saidIn('claude', path)).toEqual(['user: at the end']);
});
