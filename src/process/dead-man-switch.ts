// No process can tidy up after its own SIGKILL. So a small shell, in a session of its own, waits on a pipe from us and
// acts when the pipe closes. While it waits it starts nothing and uses no CPU.
// Not with execa: the monitor starts two of these, and execa was measured to add several MiB to its memory.
import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';

export interface DeadManOptions {
  /** The shell's `$0`, by which a person can tell it in a list of processes. */
  name: string;
  /** Shell code to run when we are dead. `$last` is the last line that we sent. */
  action: string;
  /** Its whole environment. Secrets belong here, since every user can read arguments. */
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** It ignores the TERM that a service manager sends to all that is left of a unit. */
  ignoresTerm?: boolean;
  /** It leaves our tree of processes at once, so that a kill of the whole tree misses it. */
  leavesTree?: boolean;
  /** It also acts after twice this long without a line. That takes bash: a plain sh cannot read with a time limit. */
  patienceSeconds?: number;
}

const BASH = '/bin/bash';

function commandOf({ name, action, ignoresTerm, leavesTree, patienceSeconds }: DeadManOptions): [string, string[]] {
  const isTimed = patienceSeconds !== undefined && existsSync(BASH);
  const timedRead = `read -r -t ${patienceSeconds} line`;
  // The second read forgives a wait that ran out only because the machine slept. An empty line disarms.
  const script = `${ignoresTerm ? "trap '' HUP INT QUIT TERM" : ''}
{
last=
while ${isTimed ? `${timedRead} || ${timedRead}` : 'read -r line'}; do [ -n "$line" ] || exit; last=$line; done <&3
${action}
} ${leavesTree ? '&' : ''}`;
  return isTimed ? [BASH, ['--norc', '--posix', '-c', script, name]] : ['/bin/sh', ['-c', script, name]];
}

/** Never throws, and never keeps us from exiting. If the shell cannot be started, the switch is just not armed. */
export class DeadManSwitch {
  private shell?: ChildProcess;
  private pipe?: Socket;
  private unsent?: string;

  constructor(options: DeadManOptions) {
    try {
      const { env, cwd } = options;
      // Descriptor 3, because Node closes a child's standard input when the child exits, as one that leaves the tree does.
      this.shell = spawn(...commandOf(options), {
        env,
        cwd,
        detached: true,
        stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
      });
      this.shell.on('error', () => {}).unref();
      this.pipe = (this.shell.stdio[3] as Socket).on('error', () => {}).unref();
      // Reading is what notices the shell's end.
      this.pipe.resume();
    } catch {
      // The machine is out of memory or descriptors. Our own work goes on without the shell.
    }
  }

  /** False once the shell has been disarmed, has acted or has been killed. */
  get isArmed(): boolean {
    return this.pipe?.writable === true;
  }

  /** One line that is not empty, without its end. While the shell does not read, only the newest is kept for it. */
  send(line: string): void {
    this.unsent = line;
    this.flush();
  }

  /** Ends the shell without its action. */
  async disarm(): Promise<void> {
    const { shell } = this;
    // Only the empty line reaches a shell that has left the tree, and only the signal ends one that is stopped.
    if (this.isArmed) this.pipe?.end('\n');
    if (!shell?.pid || !shell.kill('SIGKILL')) return;
    shell.ref();
    await new Promise((resolve) => shell.once('exit', resolve));
  }

  private flush(): void {
    if (this.unsent === undefined || !this.isArmed || this.pipe?.writableLength !== 0) return;
    this.pipe.write(`${this.unsent}\n`, () => this.flush());
    this.unsent = undefined;
  }
}
