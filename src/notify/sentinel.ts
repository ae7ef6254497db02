// A dead monitor cannot speak, so a shell waits on a pipe from it, and runs the notifier when the pipe closes or
// falls silent. While it waits it starts nothing and uses no CPU.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { shellWord } from '../core/safe-text.ts';
import { SECOND_MS } from '../core/units.ts';
import { NOTIFIER_TIMEOUT_MS } from './send.ts';

const BASH = '/bin/bash';

// A service manager signals the whole unit once the monitor is dead, hence the trap. The second read forgives a
// wait that ran out only because the machine slept. The last line ends a notifier that hangs: 0 is this shell's group.
const SCRIPT = `trap '' HUP INT TERM
while read $1 beat || read $1 beat; do :; done
true >"$MARK"
sleep ${NOTIFIER_TIMEOUT_MS / SECOND_MS} & timer=$!
{ (eval "exec $NOTIFIER"); kill -s KILL $timer; } &
wait $timer && kill -s KILL 0`;

export interface SentinelOptions {
  /** The notifier with its message. */
  command: string[];
  /** Created when the sentinel has spoken. */
  markPath: string;
  /** Twice this without a beat means that the monitor is stuck. */
  patienceSeconds?: number;
}

export class Sentinel {
  readonly #shell: ChildProcess;

  constructor({ command, markPath, patienceSeconds = 30 }: SentinelOptions) {
    // A plain sh cannot read with a time limit: without bash, only death is noticed.
    const [shell, flags, limit] = existsSync(BASH)
      ? [BASH, ['--norc', '--posix'], `-t ${patienceSeconds}`]
      : ['/bin/sh', [], ''];
    this.#shell = spawn(shell, [...flags, '-c', SCRIPT, 'mac-pressure-sentinel', limit], {
      // The user's command may hold a token, and every user can read arguments.
      env: { ...process.env, MARK: markPath, NOTIFIER: command.map(shellWord).join(' ') },
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
    });
    this.#shell.on('error', () => {}).unref();
    (this.#shell.stdin as Socket | null)?.on('error', () => {}).unref();
  }

  get isRunning(): boolean {
    return this.#shell.pid !== undefined && this.#shell.exitCode === null && this.#shell.signalCode === null;
  }

  beat(): void {
    if (this.#shell.stdin?.writableLength === 0) this.#shell.stdin.write('\n');
  }

  /** Ends it without a word. */
  dismiss(): void {
    if (this.isRunning) this.#shell.kill('SIGKILL');
  }
}
