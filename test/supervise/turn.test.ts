import { expect, test } from 'vitest';
import { freshState, writeStates } from '../../src/supervise/state.ts';
import { planFor } from '../../src/supervise/stop-plan.ts';
import { pause, resumeUnit, takeResume } from '../../src/supervise/switches.ts';
import { hasFinished, isDone, noteTurn } from '../../src/supervise/turn.ts';
import { processWith, scanWith, sessionWith } from '../sessions/builders.ts';
import { sandbox } from '../support/sandbox.ts';
import { LINES, writeTranscript } from '../support/transcripts.ts';

const { claude, codex, gemini } = LINES;
const said = (stop_reason) => claude.line('assistant', '', { message: { content: 'Sent.', stop_reason } });
const completed = (last_agent_message) => codex.line('event_msg', { type: 'task_complete', last_agent_message });
const FAILED = codex.line('event_msg', { type: 'task_complete', last_agent_message: null, error: { message: 'Busy' } });
const noteOf = (client, lines, fields = {}) => ({
  transcripts: [{ client, transcript: writeTranscript([LINES[client].user('go'), ...lines]) }],
  at: 0,
  ...fields,
});
const stopWith = (session, work = []) => ({
  plan: { ...planFor('', scanWith([])), work },
  own: [sessionWith(10, session)],
});

test.for([
  ['its answer', 'claude', [said('end_turn')], true],
  ['a command of the client', 'claude', [said('end_turn'), claude.user('<local-command-stdout>')], true],
  ['words before a call', 'claude', [said('tool_use')], false],
  ['an interruption', 'claude', [claude.user('[Request interrupted by user]')], false],
  ['an error', 'claude', [{ ...said('end_turn'), isApiErrorMessage: true }], false],
  ['a new prompt', 'claude', [said('end_turn'), claude.user('more')], false],
  ['a wake-up', 'claude', [{ toolUseResult: { scheduledFor: Date.now() + 600_000 } }, said('end_turn')], false],
  ['its answer', 'codex', [completed('Sent.')], true],
  ['an error', 'codex', [FAILED], false],
  ['its answer', 'gemini', [gemini.assistant('Sent.')], true],
  ['a call', 'gemini', [gemini.assistant('Sending.', { toolCalls: [{}] })], false],
])('a transcript that ends with %s tells whether %s had finished', ([, client, lines, expected]) => {
  expect(hasFinished(noteOf(client, lines), Date.now())).toBe(expected);
});

test('what was seen holds until a later turn', () => {
  const seen = (at) => hasFinished(noteOf('claude', [said('end_turn')], { at, isDone: false }), Date.now());
  expect([seen(Number.MAX_SAFE_INTEGER), seen(0)]).toEqual([false, true]);
});

const API_ERROR = { ...said('end_turn'), isApiErrorMessage: true };

test.for([
  ['an error', 'claude', [API_ERROR], undefined],
  ['an interruption', 'claude', [claude.user('[Request interrupted by user]')], undefined],
  ['an error', 'codex', [FAILED], undefined],
  ['an error', 'gemini', [gemini.assistant('[API Error: overloaded]', { type: 'error' })], undefined],
  ['an empty reply', 'codex', [completed(null)], true],
  [
    'an error once a hook has sent it on',
    'claude',
    [said('end_turn'), { ...claude.user('Stop hook feedback: go on'), isMeta: true }, API_ERROR],
    undefined,
  ],
  [
    'an error in a bare command',
    'claude',
    [said('end_turn'), claude.user('<command-name>/check</command-name>'), said('tool_use'), API_ERROR],
    true,
  ],
  ['an error in a later turn', 'claude', [said('end_turn'), claude.user('thanks'), API_ERROR], true],
])('at rest after %s, %s is done only if a turn has come to its end', ([, client, lines, expected]) => {
  const note = noteOf(client, lines, { at: Number.MAX_SAFE_INTEGER, isDone: true, wasDone: lines.length > 1 });
  const stop = stopWith({ ...note.transcripts[0], status: 'idle' });
  stop.own[0].process.startedAt = 0;
  expect(noteTurn(stop, note, 1).isDone).toBe(expected);
});

test('one that has been seen done is so after an error in a new transcript too', () => {
  const look = (lines, note) => {
    const stop = stopWith({ ...noteOf('claude', lines).transcripts[0], status: 'idle' });
    stop.own[0].process.startedAt = 0;
    return noteTurn(stop, note, 1);
  };
  expect(look([API_ERROR], look([said('end_turn')])).isDone).toBe(true);
});

test('a finished client stays so while it leaves', () => {
  const note = noteOf('claude', [said('end_turn')], { at: Number.MAX_SAFE_INTEGER, isDone: true });
  const inHook = { ...note.transcripts[0], status: 'idle', mayAwaitCommands: true };
  expect(noteTurn(stopWith(inHook, [processWith(11, 10, 'other')]), note, 1).isDone).toBe(true);
  expect(noteTurn(stopWith({ status: undefined }), note, 1)).toBe(note);
});

test.for([
  ['tests', 'test', 'python3', false],
  ['a timer', 'other', 'sleep', false],
  ['a server', 'server', 'vite', true],
  ['a log', 'other', 'tail', true],
])('with %s in the background, a client may have more to do', ([, kind, name, expected]) => {
  const work = [processWith(11, 10, 'shell'), processWith(12, 11, kind, { name })];
  const done = (mayAwaitCommands) => isDone(stopWith({ status: 'idle', mayAwaitCommands }, work));
  expect([done(true), done(false)]).toEqual([expected, true]);
});

test('the resume that undoes a stop does not ask for a finished task again, and the next does', () => {
  const { home } = sandbox();
  writeStates(home, new Map([['a', { ...freshState(), phase: 'finished' }]]));
  pause(home, 'a');
  const resume = () => [resumeUnit(home, 'a'), takeResume(home, 'a')];
  expect([...resume(), ...resume()]).toEqual([true, false, false, true]);
});

test('under a pause of all, to resume a finished one is not to ask for its task again', () => {
  const { home } = sandbox();
  writeStates(home, new Map([['a', { ...freshState(), phase: 'finished' }]]));
  pause(home);
  expect([resumeUnit(home, 'a'), takeResume(home, 'a')]).toEqual([true, false]);
});
