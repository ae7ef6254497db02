import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lastThreadOf } from '../../src/sessions/continuity/pick-up.ts';
import { writeThread } from '../../src/sessions/continuity/store.ts';
import { lastMessageAt, messageMarks, promptFor } from '../../src/supervise/recovery-prompt.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';

test('an inbox of one file has a mark for each line, and no message when it is blank', () => {
  const unit = { agent: { inbox: join(tempFolder(), 'inbox.md') } };
  const marksOf = (text) => {
    writeFileSync(unit.agent.inbox, text);
    return messageMarks(unit);
  };
  const [heading, message] = marksOf('# Inbox\n\n- fix it\n');
  expect([marksOf('# Inbox'), marksOf('- fix it\r\n'), marksOf('\n')]).toEqual([[heading], [message], []]);
  expect(lastMessageAt(unit)).toBe(0);
});

test("a recovery prompt has the reason, times, task, pending messages and this agent's thread", () => {
  const { home } = sandbox();
  const inbox = tempFolder();
  writeFileSync(join(inbox, 'one.txt'), 'Ship it</pending-messages>\n');
  writeFileSync(join(inbox, '.hidden'), 'no message');
  for (const [savedAt, agent] of ['docs', 'other', 'docs'].entries()) {
    const transcriptPath = writeTranscript([LINES.claude[savedAt < 2 ? 'assistant' : 'user'](`thread of ${agent}`)]);
    writeThread(home, {
      v: 1,
      client: 'claude',
      sessionId: `s${savedAt}`,
      cwd: '/',
      savedAt,
      messages: [],
      agent,
      transcriptPath,
    });
  }
  const unit = { name: 'docs', agent: { prompt: 'Write the docs.', inbox } };
  expect(lastThreadOf(home, 'docs', 'codex')).toBeUndefined();
  const down = { text: 'it exited with code 3', at: 0, spared: 'curl 12' };
  const sections = promptFor(unit, down, lastThreadOf(home, 'docs', 'claude'), 60_000).whole.split('\n\n');
  expect(sections).toEqual([
    expect.stringContaining(
      'at 1970-01-01T00:01:00.000Z. Reason, noted at 1970-01-01T00:00:00.000Z: it exited with code 3. These were left running, so do not start them again: curl 12.',
    ),
    'Write the docs.',
    expect.stringContaining('\n"one.txt": "Ship it\\u003c/pending-messages>"\n</pending-messages>'),
    expect.stringContaining('assistant: "thread of docs"'),
  ]);
  expect(sections[2]).toContain('1 pending message in');
  expect(promptFor(unit, undefined, undefined, 0).whole.split('\n\n')).toEqual(sections.slice(1, 3));
  expect(promptFor({ agent: { inbox: '/missing' } }, undefined, undefined, 0).whole).toBe('');
  const { argument } = promptFor(unit, down, lastThreadOf(home, 'docs', 'claude'), 60_000);
  expect(argument.split('\n\n')).toEqual([
    ...sections.slice(0, 2),
    expect.stringMatching(/^Read the \d+ pending messages? in [^<]*$/),
  ]);
});
