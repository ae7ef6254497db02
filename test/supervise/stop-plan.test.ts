import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeAtomically } from '../../src/store/files.ts';
import { isAtRest, lossFrom, planFor } from '../../src/supervise/stop-plan.ts';
import { isDone } from '../../src/supervise/turn.ts';
import { processWith, scanWith, sessionWith } from '../sessions/builders.ts';
import { sandbox, tempFolder } from '../support/sandbox.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';

const orphan = (pid, kind, fields = {}) =>
  processWith(pid, 1, kind, { owner: 10, identity: `b-n-${pid}-50-x`, ...fields });

function afterCrash(processes) {
  const { signalled, spared } = planFor('b-n-10-50', scanWith(processes));
  return { ended: signalled.map(({ pid }) => pid), spared: spared.map(({ process }) => process.pid) };
}

test('after a crash only its own disposable leftovers go, and nothing of another session or boot', () => {
  const processes = [
    orphan(11, 'test'),
    orphan(12, 'other', { ppid: 11 }),
    orphan(13, 'server'),
    orphan(14, 'other', { name: 'curl' }),
    orphan(15, 'build'),
    orphan(16, 'test', { detached: true }),
    orphan(17, 'test', { isKept: true }),
    orphan(21, 'test', { identity: 'b-n-21-49-x' }),
    orphan(22, 'test', { identity: 'later-n-22-60-x' }),
    orphan(23, 'test', { identity: 'b-other-23-60-x' }),
    orphan(24, 'test', { owner: 99 }),
  ];
  const expected = { ended: [11, 12], spared: [13, 14, 15, 16, 17] };
  expect(afterCrash(processes)).toEqual(expected);
  expect(afterCrash([...processes, processWith(10, 1, 'agent', { zombie: true })])).toEqual(expected);
});

test('it has none once its PID belongs to another process', () => {
  expect(afterCrash([orphan(11, 'test'), processWith(10, 1, 'agent', { identity: 'b-n-10-51-y' })]).ended).toEqual([]);
});

test('a client whose turn is over is not at rest while its subagent works', () => {
  const folder = tempFolder();
  const rests = (status) =>
    isAtRest({
      plan: planFor('', scanWith([])),
      own: [sessionWith(10, { status, transcript: join(folder, 's.jsonl') })],
    });
  expect(['idle', 'waiting', 'busy', undefined].map(rests)).toEqual([true, true, false, false]);
  writeAtomically(join(folder, 's/subagents/agent-a.jsonl'), `${JSON.stringify(LINES.claude.user('go'))}\n`);
  expect(['idle', 'waiting'].map(rests)).toEqual([false, false]);
});

test('a client at rest is not done while it awaits an answer in mid-turn, or a wake-up', () => {
  const done = (status, lines = []) =>
    isDone({ plan: planFor('', scanWith([])), own: [sessionWith(10, { status, transcript: writeTranscript(lines) })] });
  const wakeUp = { toolUseResult: { scheduledFor: Date.now() + 600_000 } };
  const asked = [LINES.claude.user('go')];
  expect([done('idle'), done('waiting')]).toEqual([true, true]);
  expect([done('waiting', asked), done('idle', [wakeUp])]).toEqual([false, false]);
});

const { claude, codex, gemini } = LINES;
const use = (id) => claude.line('assistant', [{ type: 'tool_use', id }]);
const result = (id) => claude.line('user', [{ type: 'tool_result', tool_use_id: id }]);
const item = (type) => codex.line('response_item', { type, call_id: 'a' });

test.for([
  ['an open call', 'claude', [use('a')], true],
  ['one of two calls answered', 'claude', [use('a'), use('b'), result('b')], true],
  ['an answered call', 'claude', [use('a'), result('a')], false],
  ['a call of an earlier turn', 'claude', [use('a'), claude.user('again')], false],
  ['an open call', 'codex', [item('function_call')], true],
  ['an answered call', 'codex', [item('function_call'), item('function_call_output')], false],
  ['an open call', 'gemini', [gemini.assistant('', { toolCalls: [{}] })], true],
  ['an answered call', 'gemini', [gemini.assistant('', { toolCalls: [{}] }), gemini.user('')], false],
])('%s tells whether a silent %s is spared', async ([, client, lines, isSpared]) => {
  const transcript = writeTranscript([LINES[client].user('go'), ...lines]);
  utimesSync(transcript, 1, 1);
  const stop = { plan: planFor('', scanWith([])), own: [sessionWith(10, { client, transcript })] };
  const unit = { heartbeats: [transcript], staleAfterMs: 1000 };
  const loss = await lossFrom(sandbox().home, unit, async () => stop, 'hung');
  expect(loss).toEqual(isSpared ? expect.stringContaining('tool call') : undefined);
});

test('a silent client with a task to come is not hung', async () => {
  const transcript = writeTranscript([{ toolUseResult: { scheduledFor: Date.now() + 600_000 } }]);
  utimesSync(transcript, 1, 1);
  const stop = { plan: planFor('', scanWith([])), own: [sessionWith(10, { transcript })] };
  const unit = { heartbeats: [transcript], staleAfterMs: 1000 };
  expect(await lossFrom(sandbox().home, unit, async () => stop, 'hung')).toContain('scheduled task');
});

test('a client is not shed at the cost of its exit hooks', async () => {
  const session = sessionWith(10, { status: 'idle' });
  const stop = { plan: { ...planFor('', scanWith([])), killedOutright: [session.process] }, own: [session] };
  expect(await lossFrom(sandbox().home, {}, async () => stop, 'shed')).toContain('without its exit hooks');
});
