import { expect, test } from 'vitest';
import { CLIENTS } from '../../src/clients/index.ts';
import { readInvocation } from '../../src/clients/invocation.ts';
import { DarwinProcessTable } from '../../src/process/darwin/table.ts';

const header = (source, originator = 'Codex Desktop') => JSON.stringify({ payload: { originator, source } });
const wordsIn = (line) => line.split(' ').filter(Boolean);

test.each([
  ['exec --ephemeral hi', undefined, true],
  ['e hi', undefined, true],
  ['-m o3 --search -c a=b exec hi', undefined, true],
  ['-C /My Projects exec --ephemeral', undefined, true],
  ['exec resume --last', header('cli'), true],
  ['review --uncommitted', undefined, true],
  ['review --uncommitted', header({ subagent: 'review' }), true],
  ['mcp-server', header('mcp'), true],
  ['', header('exec'), true],
  ['app-server', header('vscode', 'codex_python_sdk'), true],
  ['app-server', header('vscode'), false],
  ['', undefined, false],
  ['--profile exec', header('cli'), false],
  ['review the diff', header('cli'), false],
  ['resume --last', header('exec', 'codex_exec'), false],
])('codex %s, with the transcript %s, is headless: %s', (line, transcript, isHeadless) => {
  expect(CLIENTS.codex.processes.isHeadless({ words: wordsIn(line) }, {}, transcript)).toBe(isHeadless);
});

const TERMINAL = '/dev/pts/3';

test.each([
  ['', TERMINAL, TERMINAL, {}, false],
  ['task', TERMINAL, TERMINAL, {}, false],
  ['--acp', 'socket:[1]', 'socket:[2]', {}, false],
  ['-i task', TERMINAL, 'pipe:[2]', { CI: 'true' }, false],
  ['', 'pipe:[1]', TERMINAL, {}, true],
  ['', '/work/task.md', TERMINAL, {}, true],
  ['task', TERMINAL, 'pipe:[2]', {}, true],
  ['task', '/dev/null', TERMINAL, {}, true],
  ['task', TERMINAL, TERMINAL, { CI: 'true' }, true],
  ['-yp task', TERMINAL, TERMINAL, {}, true],
  ['--prompt=task', TERMINAL, TERMINAL, {}, true],
])('gemini %s <%s >%s with %j is headless: %s', (line, input, output, env, isHeadless) => {
  const invocation = { words: wordsIn(line), areWordsExact: true, streams: () => [input, output] };
  expect(CLIENTS.gemini.processes.isHeadless(invocation, env)).toBe(isHeadless);
});

test.each([
  ['', '/dev/ttys003', false],
  ['-i run mkdir -p out', '/dev/ttys003', false],
  ['', '->0x5f1c3a9e8b2d4c07', true],
  ['mend it with sed -i', '/dev/null', true],
  ['-p mend it with sed -i', '/dev/ttys003', true],
])('on a Mac, gemini %s <%s is headless: %s', (line, input, isHeadless) => {
  const run = (file) =>
    file === '/bin/ps'
      ? `node --no-warnings /Users/ann/Library/Application Support/fnm/bin/gemini ${line}\n`
      : `p7\nf0\nn${input}\nf1\nn/dev/ttys003\n`;
  expect(
    CLIENTS.gemini.processes.isHeadless(readInvocation(7, 'gemini', new DarwinProcessTable({ runSync: run })), {}),
  ).toBe(isHeadless);
});

const APP = { CLAUDE_CODE_SESSION_ATTENDED: '1', CLAUDE_CODE_ENTRYPOINT: 'claude-desktop' };

test.each([
  ['--output-format stream-json --input-format stream-json', 'socket:[1]', APP, false],
  ['', TERMINAL, APP, false],
  ['', 'socket:[1]', { CLAUDE_CODE_ENTRYPOINT: 'claude-vscode' }, false],
  ['', 'pipe:[1]', APP, true],
  ['-p task', TERMINAL, APP, true],
  ['--print task', TERMINAL, {}, true],
])('claude %s <%s with %j is headless: %s', (line, input, env, isHeadless) => {
  const invocation = { words: wordsIn(line), areWordsExact: true, streams: () => [input, TERMINAL] };
  expect(CLIENTS.claude.processes.isHeadless(invocation, env)).toBe(isHeadless);
});
