// A random history of sessions, hosts and commands on a stand-in machine, with the truth about each process.
import { join } from 'node:path';
import fc from 'fast-check';
import { MiB } from '../../src/core/units.ts';
import { writeAtomically } from '../../src/store/files.ts';

const NODE = '/opt/bin/node';
const PROGRAMS = [
  { argv: ['/bin/zsh', '-c', 'x'], isWrapper: true },
  { argv: ['npm exec vitest'], executable: NODE, isRetitled: true, isWrapper: true },
  { argv: ['/opt/bin/pytest'], isListed: true },
  { argv: ['node (vitest 1)'], executable: NODE, isRetitled: true, isListed: true },
  { argv: ['/opt/bin/rg', 'x'], isListed: true },
  { argv: ['/opt/bin/chromium', '--headless'], isListed: true },
  { argv: ['/opt/bin/notes-mcp'], input: 'socket', isListed: true },
  { argv: ['/opt/bin/gopls'], input: 'socket', isListed: true },
  { argv: ['/opt/bin/python3', 'eval_mcp.py'] },
  { argv: ['/opt/bin/find', '.', '-delete'] },
  { argv: ['/opt/bin/notes-mcp', '--http'], listens: true },
  { argv: ['/opt/bin/python3', 'train.py'] },
  { argv: ['/usr/bin/python3', 'train.py'] },
  { argv: [NODE, 'server.js'], listens: true },
  { argv: ['npm run dev'], executable: NODE, isRetitled: true, listens: true },
  { argv: ['/opt/bin/ffmpeg'] },
  { argv: ['/opt/bin/java', 'org.gradle.launcher.daemon.bootstrap.GradleDaemon'], listens: true },
  { argv: ['/opt/bin/ollama', 'serve'], listens: true },
  { argv: ['/opt/bin/tmux'], isProtected: true, env: { TMUX: '/tmp/t,1,0' } },
  { argv: ['/opt/bin/nvim'], isProtected: true, env: { NVIM: '/tmp/n' } },
  { argv: ['/opt/bin/firefox'], isProtected: true },
  { argv: ['/opt/bin/qemu-system-x86_64'], isProtected: true },
];

const pick = fc.nat(999);
const cwd = fc.constantFrom('/work/shop', '/work/blog');
const step = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), pick, ...fields });
const command = step('command', {
  program: fc.constantFrom(...PROGRAMS),
  cwd,
  isNohup: fc.constantFrom(false, false, false, true),
  mib: fc.constantFrom(100, 2000, 6000),
});
const session = step('session', {
  form: fc.constantFrom('claude', 'background', 'codex', 'thread', 'thread', 'gemini'),
  cwd,
});
const anyStep = fc.oneof(
  { arbitrary: command, weight: 8 },
  { arbitrary: session, weight: 2 },
  { arbitrary: step('exit'), weight: 1 },
  { arbitrary: step('leave'), weight: 2 },
  { arbitrary: step('scan'), weight: 2 },
);
export const anyHistory = fc.tuple(session, session, fc.array(anyStep, { minLength: 6, maxLength: 24, size: 'max' }));

/** Returns the truth by PID, and the sessions. A session's `runner` is the process that starts its commands. */
export async function playHistory(machine, history, scan) {
  const truths = new Map();
  const sessions = [];
  const hosts = {};
  const start = (ppid, argv, fields, truth) => {
    const pid = machine.start(ppid, argv, fields);
    truths.set(pid, truth);
    return pid;
  };
  const terminal = start(1, ['/opt/bin/kitty'], {}, { isProtected: true });
  for (const pid of [1, process.pid]) truths.set(pid, { isProtected: pid === 1 });

  /** Where a new process can come from: the person's terminal, a session, or any command that still runs. */
  function originOf({ pick }) {
    const commands = [...truths].filter(([pid, { isCommand }]) => isCommand && machine.table.has(pid));
    const living = sessions.filter(({ hasEnded }) => !hasEnded);
    const origins = [
      { ppid: terminal },
      ...[...living, ...living].map((session) => ({ ppid: session.runner, session, env: session.marks })),
      ...commands.map(([ppid, above]) => ({ ppid, above, session: above.letsStrangersIn ? undefined : above.session })),
    ];
    return origins[pick % origins.length];
  }

  function openSession({ form, cwd, ...step }) {
    const { ppid, env, session: outer } = originOf(step);
    const id = `id-${sessions.length}`;
    const session = { pids: [], startedBy: form === 'thread' || form === 'background' ? undefined : outer };
    const host = (parent, argv, executable) =>
      start(parent, argv, { env, cwd, ...(executable && { executable }) }, { isProtected: true });
    const own = (parent, argv, fields) => {
      session.runner = start(parent, argv, { env, cwd, ...fields }, { isProtected: true, session });
      session.pids.push(session.runner);
    };
    if (form === 'thread') {
      hosts.codex ??= host(ppid, ['/opt/bin/codex', 'app-server']);
      session.runner = hosts.codex;
    } else if (form === 'background') {
      hosts.claude ??= host(ppid, ['/opt/bin/claude', 'daemon', 'run']);
      own(host(hosts.claude, ['claude bg-pty-host'], '/opt/bin/claude'), ['claude bg-spare'], {
        executable: '/opt/bin/claude',
      });
      const entry = { pid: session.runner, startedAt: machine.now(), kind: 'bg' };
      writeAtomically(join(machine.userHome, '.claude/sessions', `${entry.pid}.json`), JSON.stringify(entry));
    } else if (form === 'claude') {
      own(ppid, ['/opt/bin/claude']);
    } else {
      own(ppid, [NODE, `/opt/bin/${form}`]);
      own(session.runner, form === 'codex' ? ['/opt/vendor/codex'] : [NODE, '/opt/bin/gemini'], {
        pgid: session.runner,
      });
    }
    const claude = { CLAUDECODE: '1', CLAUDE_PID: `${session.runner}`, CLAUDE_CODE_SESSION_ID: id };
    const codex = { CODEX_SESSION_ID: id };
    session.marks = { claude, background: claude, codex, thread: codex, gemini: { GEMINI_CLI: '1' } }[form];
    sessions.push(session);
  }

  function runCommand({ program, cwd, isNohup, mib, ...step }) {
    const { ppid, env, session, above } = originOf(step);
    const { argv, isListed, isWrapper, isProtected, ...fields } = program;
    const isKept = isNohup || !!above?.isKept;
    const isHelper = !!above?.isDisposable && !fields.listens;
    // An agent that detaches a job sends its output to a file. Node undoes the ignored signal.
    const nohup = isKept && { output: '/work/job.log', ignoresHangup: (fields.executable ?? argv[0]) !== NODE };
    const truth = {
      session,
      isCommand: true,
      isProtected,
      letsStrangersIn: !!fields.env,
      isKept,
      isWrapper,
      isDisposable: !isKept && (isListed || isHelper),
    };
    start(ppid, argv, { ...fields, ...nohup, cwd, env: { ...env, ...fields.env }, residentBytes: mib * MiB }, truth);
  }

  function exit({ pick }) {
    const pids = [...truths].filter(([pid, { isCommand }]) => isCommand && machine.table.has(pid));
    if (pids.length > 0) machine.end(pids[pick % pids.length][0]);
  }

  function leave({ pick }) {
    const session = sessions[pick % sessions.length];
    session.hasEnded = true;
    for (const pid of session.pids) machine.end(pid);
  }

  const steps = { session: openSession, command: runCommand, exit, leave, scan };
  for (const step of history.flat()) await steps[step.kind](step);

  // A job needs what it started, and is hung up with what started it.
  const lineOf = (pid) => (machine.table.has(pid) ? [pid, ...lineOf(machine.table.get(pid).ppid)] : []);
  const lines = [...machine.table.keys()].map(lineOf);
  const isJob = ({ isCommand, isProtected, isWrapper, isDisposable }) =>
    isCommand && !isProtected && !isWrapper && !isDisposable;
  for (const job of [...machine.table.keys()].filter((pid) => isJob(truths.get(pid)))) {
    const below = lines.filter((line) => line.includes(job)).map(([pid]) => pid);
    for (const truth of [...lineOf(job), ...below].map((pid) => truths.get(pid)))
      if (truth.session === truths.get(job).session) truth.isDisposable = false;
  }
  return { truths, sessions };
}
