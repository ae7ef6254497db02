import { expect, test } from 'vitest';
import { findKnockOn } from '../../src/kill/knock-on.ts';

const sh = (line) => ({ kind: 'shell', name: 'bash', argv: ['bash', '-c', line] });
const SCRIPT = { kind: 'shell', name: 'bash', argv: ['bash', 'convert.sh'] };
const PROMPT = { kind: 'shell', name: 'zsh', argv: ['-zsh'] };
const program = (name, kind = 'other') => ({ kind, name, argv: [name] });
const FFMPEG = program('ffmpeg', 'build');

/** Each row is a PID, its parent's, and what it is. Each pipe is a writer and a reader. 9 is the target. */
function knockOn(rows, pipes = []) {
  const processes = rows.map(([pid, ppid, what, more]) => ({
    pid,
    ppid,
    pgid: 2,
    identity: `b-n-${pid}-${pid}-x`,
    ...what,
    ...more,
  }));
  const find = (pid) => processes.find((one) => one.pid === pid);
  const look = {
    processes,
    pipes: pipes.flatMap(([writer, reader, pipe = reader]) => [
      { pid: writer, pipe, isInput: false },
      { pid: reader, pipe, isInput: true },
    ]),
    argvOf: (pid) => find(pid)?.argv ?? [],
    isForeground: (pid) => !!find(pid).isForeground,
  };
  const found = Object.entries(findKnockOn(look, [find(9)])).filter(([, list]) => list.length > 0);
  return Object.fromEntries(found.map(([key, list]) => [key, list.map(({ pid }) => pid)]));
}

// biome-ignore format: one story a line
test.for([
  ['a script', [[2, 1, SCRIPT], [9, 2, FFMPEG]], [], { scripts: [2] }],
  ['a line with a next step', [[2, 1, sh('ffmpeg -i a b; rm a; pytest')], [9, 2, FFMPEG]], [], { scripts: [2] }],
  ['a line without one', [[2, 1, sh('cd x && ffmpeg -i a b; echo done')], [9, 2, FFMPEG]], [], {}],
  ['a script above wrappers', [[2, 1, SCRIPT], [3, 2, program('timeout')], [4, 3, sh('ffmpeg')], [9, 4, FFMPEG]], [], { scripts: [2] }],
  ['a subshell and its script', [[2, 1, SCRIPT], [3, 2, SCRIPT], [9, 3, FFMPEG]], [], { scripts: [2, 3] }],
  ['a pipeline', [[2, 1, SCRIPT], [9, 2, FFMPEG], [10, 2, program('tail')]], [[9, 10]], { scripts: [2] }],
  ['a script that logs through tee', [[2, 1, SCRIPT], [3, 2, program('tee')], [9, 2, FFMPEG]], [], { scripts: [2] }],
  ['a script that has moved on', [[2, 1, SCRIPT], [9, 2, FFMPEG], [10, 2, program('sleep')]], [], {}],
  ['a script with other work', [[2, 1, SCRIPT], [3, 2, program('api')], [9, 2, FFMPEG]], [], {}],
  ['a script above another program', [[2, 1, SCRIPT], [3, 2, program('make', 'build')], [9, 3, FFMPEG]], [], {}],
  ['a typed line', [[2, 1, PROMPT], [9, 2, FFMPEG, { pgid: 9, isForeground: true }]], [], { prompts: [2] }],
  ['a background job at a prompt', [[2, 1, PROMPT], [9, 2, FFMPEG, { pgid: 9 }]], [], {}],
  ["an agent's lasting shell", [[2, 1, PROMPT], [9, 2, FFMPEG]], [], {}],
  ['work piped into it', [[3, 1, program('train')], [4, 1, program('tr')], [9, 1, program('tee')]], [[3, 4], [4, 9]], { writers: [3] }],
  ['a search piped into it', [[3, 1, program('find', 'search')], [9, 1, program('sort')]], [[3, 9]], {}],
  ['a pipe that another still reads', [[3, 1, program('train')], [4, 1, program('loop')], [9, 4, FFMPEG]], [[3, 4], [3, 9, 4]], {}],
])('%s', ([, rows, pipes, expected]) => {
  expect(knockOn(rows, pipes)).toEqual(expected);
});
