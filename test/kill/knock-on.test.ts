import { expect, test } from 'vitest';
import { isInUse } from '../../src/kill/in-use.ts';
import { findKnockOn } from '../../src/kill/knock-on.ts';
import { readShell } from '../../src/kill/script.ts';

const sh = (line) => ({ kind: 'shell', name: 'bash', argv: ['bash', '-c', line] });
const script = (text) => ({ kind: 'shell', name: 'bash', argv: ['bash', 'job.sh'], text });
const program = (line, kind = 'other') => ({ kind, name: line.split(' ')[0], argv: line.split(' ') });
const LOOP = script('for f in *.mov; do\n  ffmpeg -i "$f"\n  rm "$f"\ndone');
const PROMPT = { kind: 'shell', name: 'zsh', argv: ['-zsh'] };
const TTY = { terminal: '/dev/pts/1' };
const FFMPEG = program('ffmpeg -i a', 'build');
const GCC = program('gcc a.c', 'build');
const MAKE = program('make', 'build');

/** Each row is a PID, its parent's, and what it is. Each pipe is a writer and a reader. 9 is the target. */
function lookAt(rows, pipes = []) {
  const processes = rows.map(([pid, ppid, what, more]) => ({
    pid,
    ppid,
    pgid: 2,
    startedAt: pid,
    identity: `b-n-${pid}-${pid}-x`,
    ...what,
    ...more,
  }));
  const find = (pid) => processes.find((one) => one.pid === pid);
  return {
    processes,
    protectedPids: new Set(processes.flatMap(({ pid, isProtected }) => (isProtected ? pid : []))),
    keptPids: new Set(processes.flatMap(({ pid, isKept }) => (isKept ? pid : []))),
    pipes: pipes
      .flatMap(([writer, reader, pipe = reader]) => [
        { pid: writer, pipe, isInput: false },
        { pid: reader, pipe, isInput: true },
      ])
      .filter(({ pid }) => pid),
    namedPipesOf: () => [],
    argvOf: (pid) => find(pid)?.argv ?? [],
    isForeground: (pid) => !!find(pid).isForeground,
    isInLineMode: (pid) => !!find(pid).isInLineMode,
    terminalOf: (pid) => find(pid)?.terminal,
    ignoresHangup: (pid) => !!find(pid).ignoresHangup,
    mayHandleTerm: (pid) => find(pid).kind === 'shell' || !!find(pid).handlesTerm,
    readScript: (pid) => find(pid).text,
  };
}

const targetIn = ({ processes }) => processes.filter(({ pid }) => pid === 9);

function knockOn(rows, pipes) {
  const look = lookAt(rows, pipes);
  const found = {};
  for (const { fate, isFar, pid } of findKnockOn(look, targetIn(look))) {
    const key = isFar ? `far ${fate}` : fate;
    found[key] = [...(found[key] ?? []), pid];
  }
  return found;
}

// biome-ignore format: one story a line
test.for([
  ['a loop', [[2, 1, LOOP], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a loop that tidies up before its next round', [[2, 1, script('while :; do rm old; ffmpeg -i a; done')], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a script that cannot be read', [[2, 1, script(undefined)], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a script with a trap and other work', [[2, 1, script('trap "kill 0" EXIT; api & ffmpeg -i a; rm a')], [3, 2, program('api')], [9, 2, FFMPEG]], [], { script: [2], endangered: [3] }],
  ['a script that kills its jobs as it ends', [[2, 1, script('trap "kill 0" EXIT; api & ffmpeg -i a')], [3, 2, program('api')], [9, 2, FFMPEG]], [], { doomed: [3] }],
  ['a script that polls it', [[2, 1, script('ffmpeg -i a & while kill -0 $!; do sleep 1; done; rm a')], [9, 2, FFMPEG], [10, 2, program('sleep 1')]], [], { script: [2] }],
  ['a script that kills its group', [[2, 1, script('trap "kill 0" EXIT; ffmpeg -i a')], [3, 1, program('train')], [9, 2, FFMPEG]], [], { doomed: [3] }],
  ['a script that leads a terminal', [[2, 1, LOOP, TTY], [3, 1, program('sync'), TTY], [9, 2, FFMPEG, TTY]], [], { script: [2], endangered: [3] }],
  ['a next step that is a pipeline', [[2, 1, script('ffmpeg -i a | cat; ls | xargs rm')], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a program that runs it, below a script', [[2, 1, script('python3 enc.py; rm a')], [3, 2, program('python3 enc.py')], [9, 3, FFMPEG]], [], { 'far script': [2, 3] }],
  ['the last step of a script', [[2, 1, script('npm ci\nmkdir out\nffmpeg -i a\necho done')], [9, 2, FFMPEG]], [], {}],
  ['a line with a next step', [[2, 1, sh('ffmpeg -i a; rm a; pytest')], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a step whose words do not show', [[2, 1, sh('encode a; rm a')], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a line that only waits', [[2, 1, sh('ffmpeg -i a & echo $! >pid; api & wait')], [9, 2, FFMPEG], [10, 2, program('api')]], [], {}],
  ['a line with a step after its wait', [[2, 1, sh('ffmpeg -i a & api & wait; rm a')], [9, 2, FFMPEG], [10, 2, program('api')]], [], { script: [2] }],
  ['a next step that starts like one that runs', [[2, 1, script('python3 "$D/meter.py" & ffmpeg -i a; python3 "$D/tidy.py"')], [9, 2, FFMPEG], [3, 2, program('python3 ./meter.py')]], [], { script: [2] }],
  ['a next step that may be one that runs', [[2, 1, script('python3 "$A" & ffmpeg -i a; python3 "$B"')], [9, 2, FFMPEG], [3, 2, program('python3 meter.py')]], [], { script: [2] }],
  ['a next step like one that a helper became', [[2, 1, script('./meter & ffmpeg -i a; python3 "$D/tidy.py"')], [9, 2, FFMPEG], [3, 2, program('python3 meter.py')]], [], { script: [2] }],
  ['a script that has moved on', [[2, 1, script('ffmpeg -i a & api; deploy')], [9, 2, FFMPEG], [10, 2, program('api')]], [], { 'far script': [2] }],
  ['a program with other jobs', [[3, 1, program('python3 all.py')], [4, 3, program('api')], [9, 3, FFMPEG]], [], { 'far script': [3], 'far endangered': [4] }],
  ['a program below a server and its script', [[2, 1, script('jupyter lab; backup')], [3, 2, program('jupyter lab')], [4, 3, program('python3 kernel.py')], [9, 4, FFMPEG]], [], { 'far script': [4], 'far unstopped': [3] }],
  ['our own batch', [[3, 1, program('node /opt/mac-pressure/dist/main.js batch jobs.yaml')], [9, 3, FFMPEG]], [], {}],
  ['a compiled program', [[3, 1, program('transcoder')], [9, 3, FFMPEG]], [], { 'far script': [3] }],
  ['a program that has its kind from the make above it', [[2, 1, program('make', 'build')], [3, 2, program('python3 all.py', 'build')], [9, 3, FFMPEG]], [], { 'far script': [2, 3] }],
  ['a program that has its tool from the task above it', [[3, 1, program('python3 all.py', 'build'), { tool: 'npm' }], [9, 3, FFMPEG]], [], { 'far script': [3] }],
  ['a package manager', [[3, 1, program('npm run convert')], [9, 3, FFMPEG]], [], {}],
  ['a test runner in a line', [[2, 1, sh('pytest || rm a')], [3, 2, program('pytest', 'test')], [9, 3, FFMPEG]], [], { 'far script': [2] }],
  ['a last step, and a trap that deletes', [[2, 1, script('trap "rm a" EXIT; ffmpeg -i a')], [9, 2, FFMPEG]], [], { script: [2] }],
  ['a last step, and a trap that only prints', [[2, 1, script('trap "echo bye" EXIT; ffmpeg -i a')], [9, 2, FFMPEG]], [], {}],
  ['a script that may wait in a file that it sources', [[2, 1, script('ffmpeg -i a & . ./rest.sh')], [9, 2, FFMPEG], [10, 2, program('sleep 1')]], [], { script: [2] }],
  ['a script above wrappers', [[2, 1, LOOP], [3, 2, program('flock lock ffmpeg')], [4, 3, sh('ffmpeg -i a')], [9, 4, FFMPEG]], [], { script: [2], failing: [4] }],
  ['a recipe that would succeed without it', [[2, 1, program('make', 'build')], [3, 2, sh('ffmpeg -i a; echo done')], [9, 3, FFMPEG]], [], { 'far script': [2], failing: [3] }],
  ['a recipe behind a wrapper', [[2, 1, program('make', 'build')], [3, 2, program('flock lock ffmpeg')], [9, 3, FFMPEG]], [], { 'far script': [2] }],
  ['a compile that would succeed without it', [[2, 1, program('make', 'build')], [3, 2, sh('cc a.c; echo done')], [9, 3, program('cc a.c', 'build')]], [], { failing: [2, 3] }],
  ['a package manager that has retitled itself', [[3, 1, { ...program('npm'), argv: ['npm run convert'] }], [9, 3, FFMPEG]], [], {}],
  ['a prompt that waits for its jobs', [[2, 1, PROMPT, { ...TTY, isForeground: true, isInLineMode: true }], [9, 2, FFMPEG, { pgid: 9 }]], [], { prompt: [2] }],
  ['a subshell and its script', [[2, 1, LOOP], [3, 2, LOOP], [9, 3, FFMPEG]], [], { script: [2, 3] }],
  ['a here-document', [[3, 1, { ...PROMPT, argv: ['bash'] }], [9, 3, FFMPEG]], [], { script: [3] }],
  ['a script that the caller runs under', [[2, 1, LOOP, { isProtected: true }], [9, 2, FFMPEG]], [], {}],
  ['a script above a server', [[2, 1, LOOP], [3, 2, program('pm2', 'server')], [9, 3, FFMPEG]], [], { 'far script': [2, 3] }],
  ['a typed subshell, below a timeout', [[2, 1, PROMPT, TTY], [3, 2, PROMPT, { ...TTY, pgid: 3, isForeground: true }], [4, 3, program('timeout 9 ffmpeg'), { pgid: 4 }], [9, 4, FFMPEG, { pgid: 4 }]], [], { script: [3], prompt: [2] }],
  ['a typed timeout', [[2, 1, PROMPT, TTY], [4, 2, program('timeout 9 ffmpeg'), { pgid: 4, isForeground: true }], [9, 4, FFMPEG, { pgid: 4 }]], [], { prompt: [2] }],
  ['a typed line', [[2, 1, PROMPT, TTY], [9, 2, FFMPEG, { pgid: 9, isForeground: true }]], [], { prompt: [2] }],
  ['a background job at a prompt', [[2, 1, PROMPT, { ...TTY, isForeground: true }], [9, 2, FFMPEG, { pgid: 9 }]], [], {}],
  ['a prompt that may be polling it', [[2, 1, PROMPT, TTY], [9, 2, FFMPEG, { pgid: 9 }]], [], { 'far prompt': [2] }],
  ['a prompt that runs an editor', [[2, 1, PROMPT, TTY], [9, 2, FFMPEG, { pgid: 9 }], [10, 2, program('vim', 'editor'), { isProtected: true, isForeground: true }]], [], {}],
  ['a tail that waits for its PID', [[3, 1, program('tail --pid=9 -f /dev/null')], [4, 1, program('tail -f log')], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a queue for its lock', [[2, 1, program('flock gpu ffmpeg')], [3, 1, program('flock gpu rm a')], [4, 1, program('flock db sync')], [9, 2, FFMPEG]], [], { unstopped: [3] }],
  ["another's script that polls its name", [[3, 1, sh('while pgrep ffmpeg; do sleep 1; done; rm a'), { owner: 7 }], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ["another's script that polls something else", [[3, 1, sh('while pgrep api; do sleep 1; done; rm a'), { owner: 7 }], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], {}],
  ['a loop that only watches', [[3, 1, sh('while pgrep ffmpeg >/dev/null; do sleep 1; done; tail log')], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], {}],
  ['another that only watches', [[3, 1, sh('until ! kill -0 9 2>/dev/null; do sleep 1; done; echo over')], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], {}],
  ['a loop that then writes', [[3, 1, sh('while kill -0 9; do sleep 1; done; cat part >whole')], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a prompt elsewhere that sleeps', [[3, 1, PROMPT, TTY], [4, 3, program('sleep 1')], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a loop that waits without sleep', [[3, 1, sh('while kill -0 9; do read -t 1; done; rm a')], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a loop that is at another step', [[3, 1, sh('api; while kill -0 9; do sleep 1; done; rm a')], [4, 3, program('api')], [9, 1, FFMPEG]], [], {}],
  ['a queue for a lock on a descriptor', [[3, 1, program('flock -x 200')], [4, 1, program('flock 200'), { owner: 7 }], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a program that was given its PID', [[3, 1, program('api --threads 9')], [9, 1, FFMPEG], [10, 1, program('after --pid=9'), { owner: 7 }], [11, 1, program('sleep 9')]], [], { unstopped: [10] }],
  ['a Python loop that polls', [[3, 1, program('python3 next.py'), { text: 'while True:\n  os.kill(int(pid), 0)' }], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['inline code that polls', [[3, 1, program('node -e setInterval(()=>process.kill(p,0))')], [4, 1, program('perl -e sleep(1) while kill 0,$p')], [9, 1, FFMPEG]], [], { unstopped: [3, 4] }],
  ["another's programs that poll", [[3, 1, program('python3 a.py'), { owner: 7, text: 'while run(["pgrep", "ffmpeg"]): pass' }], [4, 1, program('python3 b.py'), { owner: 7, text: 'while run(["pgrep", "api"]): pass' }], [9, 1, FFMPEG]], [], { unstopped: [3] }],
  ['a program that only measures itself', [[3, 1, program('python3 fit.py'), { text: 'while True: open("/proc/self/status"); sleep(1)' }], [9, 1, FFMPEG]], [], {}],
  ['our own watcher, and a package', [[9, 1, FFMPEG], [10, 1, program('node /opt/mac-pressure/dist/run-watcher.cjs 9')], [11, 1, program('node node_modules/api/cli.js'), { text: 'while (process.kill(p, 0));' }]], [], {}],
  ['a find that takes its end for an answer', [[3, 1, program('find . ! -exec ffmpeg ; -delete')], [9, 3, FFMPEG]], [], { 'far script': [3] }],
  ['a find that only acts on success', [[3, 1, program('find . -exec ffmpeg ; -delete')], [9, 3, FFMPEG]], [], {}],
  ['another line that reads it', [[3, 1, sh('cat pipe >new; mv new a')], [4, 3, program('cat pipe')], [9, 1, FFMPEG]], [[9, 4]], { 'far script': [3] }],
  ['another line that feeds it', [[3, 1, sh('dump >pipe; rm a')], [4, 3, program('dump')], [9, 1, FFMPEG]], [[4, 9]], { writer: [4], 'far script': [3] }],
  ['work that a tee behind it feeds', [[9, 1, FFMPEG], [10, 1, program('tee /dev/fd/63')], [11, 10, program('gzip')], [12, 10, program('upload')]], [[9, 10], [undefined, 11], [11, 12]], { reader: [11, 12] }],
  ['work beside it that it feeds as a file', [[2, 1, sh('ffmpeg -i a /dev/fd/63')], [3, 2, program('upload')], [9, 2, program('ffmpeg -i a /dev/fd/63')]], [[undefined, 3]], { reader: [3] }],
  ['a terminal that it leads', [[9, 1, FFMPEG, { ...TTY, pgid: 9 }], [10, 9, program('train'), TTY], [11, 9, program('sync'), { ...TTY, ignoresHangup: true }]], [], { doomed: [10] }],
  ['a terminal that closes after it', [[2, 1, sh('train & ffmpeg -i a; echo done'), TTY], [3, 2, program('train'), TTY], [9, 2, FFMPEG, TTY]], [], { doomed: [3] }],
  ['kept work in the group of a timeout', [[9, 1, program('timeout 9 fit'), { pgid: 9, handlesTerm: true }], [10, 9, program('fit'), { pgid: 9 }], [11, 10, program('train'), { pgid: 9, isProtected: true }], [12, 10, program('sync'), { pgid: 12, isProtected: true }]], [], { doomed: [11], exposed: [12] }],
  ['a kept job of a runner', [[9, 1, MAKE, { handlesTerm: true }], [10, 9, program('train'), { isProtected: true }]], [], { doomed: [10] }],
  ['kept work on a terminal that it opened', [[9, 1, program('lab')], [10, 9, program('train'), { ...TTY, pgid: 10, isProtected: true }]], [], { doomed: [10] }],
  ['kept work that its handler may end', [[9, 1, program('pool'), { handlesTerm: true }], [10, 9, sh('train')], [11, 10, program('train'), { isProtected: true }]], [], { exposed: [11] }],
  ['a browser that a server opened', [[9, 1, program('node dev.js'), { handlesTerm: true }], [10, 9, program('chrome', 'browser'), { pgid: 10, isProtected: true }]], [], { exposed: [10] }],
  ['its own compiler on a terminal that it leads', [[9, 1, program('builder'), { ...TTY, pgid: 9 }], [10, 9, GCC, TTY]], [], {}],
  ['loops that only log', [[3, 1, sh('cd a && while true; do ps aux >>log; sleep 1; done')], [4, 1, sh('while sleep 1; do find /proc/$p/fd | wc -l >>log; done')], [9, 1, FFMPEG]], [], {}],
  ['an endless loop that acts on its end', [[3, 1, sh('while :; do ps -p $p || rm a; sleep 1; done')], [4, 1, script('check() { pgrep $p || rm a; }; while :; do check; sleep 1; done')], [9, 1, FFMPEG]], [], { unstopped: [3, 4] }],
  ['a program with variables of such names', [[3, 1, program('python3 api.py'), { text: 'ps = []\nwhile self.is_running:\n  for ps in x: pass' }], [9, 1, FFMPEG]], [], {}],
  ['kept work that outlives it', [[9, 1, program('pool')], [10, 9, program('train'), { isProtected: true }]], [], {}],
  ['a kept job that its trap kills', [[9, 1, script('trap "kill $job" EXIT; train & wait')], [10, 9, program('train'), { isProtected: true }]], [], { doomed: [10] }],
  ['its own prompt as the last stage', [[2, 1, PROMPT, TTY], [9, 2, FFMPEG, { pgid: 9, isForeground: true }]], [[9, 2]], { prompt: [2] }],
  ['another prompt that reads it', [[2, 1, PROMPT, TTY], [9, 1, FFMPEG]], [[9, 2]], { prompt: [2] }],
  ['a line beside it that it reads as a file', [[2, 1, sh('ffmpeg -i /dev/fd/63')], [3, 2, sh('dump; rm a')], [9, 2, program('ffmpeg -i /dev/fd/63')]], [[3, undefined, 5]], { writer: [3] }],
  ['a child that it feeds', [[9, 1, program('python3 dump.py')], [10, 9, program('upload -')]], [[undefined, 10]], { reader: [10] }],
  ['a make that may ignore the failure', [[2, 1, MAKE], [9, 2, FFMPEG]], [], { failing: [2] }],
  ['a make that is told to go on', [[2, 1, program('make -k', 'build')], [9, 2, FFMPEG]], [], { 'far script': [2] }],
  ['a make with other jobs', [[2, 1, MAKE], [3, 2, program('gcc a.c', 'build')], [9, 2, FFMPEG]], [], { 'far script': [2], 'far endangered': [3] }],
  ['a make with more of the same compiles', [[2, 1, MAKE], [3, 2, GCC], [4, 2, sh('cd a && gcc b.c')], [5, 4, GCC], [9, 2, GCC]], [], { failing: [2], redone: [3, 4] }],
  ['a make with a kept compile', [[2, 1, MAKE], [3, 2, GCC, { isProtected: true }], [9, 2, GCC]], [], { 'far script': [2], 'far endangered': [3] }],
  ['a make with a compile in a script', [[2, 1, MAKE], [3, 2, script('gcc a.c; upload')], [4, 3, GCC], [9, 2, GCC]], [], { 'far script': [2], 'far endangered': [3, 4] }],
  ['a make with a recipe that sleeps', [[2, 1, MAKE], [3, 2, sh('sleep 60; upload')], [4, 3, program('sleep 60')], [9, 2, GCC]], [], { 'far script': [2], 'far endangered': [3] }],
  ['a step that may end well, below wrappers and a runner', [[2, 1, program('npm run fit')], [3, 2, program('timeout 9 fit')], [9, 3, program('fit'), { handlesTerm: true }]], [], { 'far script': [2] }],
  ['a compiler that handles TERM', [[2, 1, program('cargo build', 'build')], [3, 2, program('rustc b', 'build')], [9, 2, program('rustc a', 'build'), { handlesTerm: true }]], [], {}],
  ['a runner that may end its other jobs', [[2, 1, program('concurrently -k a b')], [3, 2, program('train')], [9, 2, FFMPEG]], [], { 'far script': [2], 'far endangered': [3] }],
  ['a script that only has other jobs', [[2, 1, script('ffmpeg -i a & api')], [9, 2, FFMPEG], [10, 2, program('api')]], [], {}],
  ["an agent's lasting shell", [[1, 0, program('claude', 'agent')], [2, 1, PROMPT], [9, 2, FFMPEG]], [], { unstopped: [2] }],
  ['a filter behind it', [[2, 1, sh('ffmpeg -i a | tail')], [9, 2, FFMPEG], [10, 2, program('tail')]], [[9, 10]], {}],
  ['work behind it', [[9, 1, FFMPEG], [10, 1, program('sponge')]], [[9, 10]], { reader: [10] }],
  ['a log that others write to as well', [[3, 1, program('ci')], [4, 1, program('logger')], [9, 1, FFMPEG]], [[3, 4], [9, 4]], {}],
  ['a later stage that others write to', [[3, 1, program('train')], [5, 1, program('gzip')], [9, 1, FFMPEG], [10, 1, program('tr')]], [[9, 10], [10, 5], [3, 5]], {}],
  ['a kept filter behind it', [[3, 1, program('tee'), { isKept: true }], [9, 1, FFMPEG]], [[9, 3]], { reader: [3] }],
  ['work piped into it', [[3, 1, program('train')], [4, 1, program('tr')], [9, 1, program('tee')]], [[3, 4], [4, 9]], { writer: [3] }],
  ['a script piped into it', [[3, 1, LOOP], [9, 1, program('tee')]], [[3, 9]], { writer: [3] }],
  ['a search piped into it', [[3, 1, program('find', 'search')], [9, 1, program('sort')]], [[3, 9]], {}],
  ['a pipe that another still reads', [[3, 1, program('train')], [4, 1, program('loop')], [9, 1, FFMPEG]], [[3, 4], [3, 9, 4]], {}],
])('%s', ([, rows, pipes, expected]) => {
  expect(knockOn(rows, pipes)).toEqual(expected);
});

test.for([
  ['bash', 'trap tidy EXIT', 'SIGTERM', false],
  ['sh', 'trap "exit 143" TERM', 'SIGTERM', false],
  ['sh', 'stop() {\n  rm -f lock\n  exit 1\n}\ntrap stop TERM', 'SIGTERM', false],
  ['bash', 'trap tidy EXIT INT TERM', 'SIGVTALRM', false],
  ['bash', 'trap tidy EXIT; trap tidy TERM', 'SIGVTALRM', false],
  ['bash', 'trap "" TERM', 'SIGVTALRM', false],
  ['bash', 'tidy() { rm -f lock; }; trap tidy TERM; work || exit', 'SIGVTALRM', true],
  ['bash', '. ./lib.sh; work', 'SIGVTALRM', true],
  ['sh', 'trap tidy EXIT TERM', 'SIGVTALRM', true],
])('%s with %j is ended by %s', ([shell, text, signal, skipsTrap]) => {
  const look = { argvOf: () => [shell, '-c', text], mayHandleTerm: () => true };
  expect(readShell(look, { pid: 2 })).toMatchObject({ signal, skipsTrap });
});

// biome-ignore format: one story a line
test.for([
  ['while :; do :; done', [], false],
  ['(while true; do :; done) & npm test; kill $!', [], false],
  ['until [ -e ready ]; do :; done; cat ready', [], false],
  ['while [ ! -e ready ]; do :; done; deploy', [], true],
  ['while :; do [ -e ready ] && break; done; deploy', [], true],
  ['build; (while :; do :; done); rm a', [2], true],
])('a shell that spins in %j, below %j, is wanted: %s', ([line, above, isWanted]) => {
  const look = lookAt([...above.map((pid) => [pid, 1, sh(line)]), [9, 2, sh(line)]]);
  expect(isInUse(look, targetIn(look))).toBe(isWanted);
});

test.for([
  [script('trap "rm lock" TERM; cat >new; mv new a'), { signal: 'SIGVTALRM', skipsTrap: true }],
  [{ ...program('load'), handlesTerm: true }, { catchesTerm: true }],
  [program('load'), { catchesTerm: false }],
  [{ ...program('sort'), handlesTerm: true }, { catchesTerm: false }],
])('the reader %j takes its signal as %j', ([reader, manner]) => {
  const look = lookAt(
    [
      [9, 1, FFMPEG],
      [10, 1, reader],
    ],
    [[9, 10]],
  );
  expect(findKnockOn(look, targetIn(look))).toMatchObject([{ fate: 'reader', ...manner }]);
});
