import { execa, type Subprocess } from 'execa';
import { codeOf, tryLook } from '../../core/errors.ts';
import type { ProcessFacts } from '../../process/facts.ts';
import { readProcess } from '../../process/identity.ts';
import { hasBackgroundMark, isUnderNohup } from '../../process/nohup.ts';
import { saysNohup } from '../../programs/plain-start.ts';
import type { Spared } from '../../sessions/members.ts';
import type { Home } from '../../store/home.ts';
import { JobTree } from '../job/job-tree.ts';
import { withMarker } from '../job/marker.ts';
import type { Shortage } from '../job/stop.ts';

export interface JobSpec {
  home: Home;
  argv: string[];
  marker: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  /** The same folder as a shell would spell it, where that differs. */
  pwd?: string;
  /** Its standard input. */
  input?: string;
  /** The descriptor that gets both of its output streams. */
  output: number;
  /** Is given the job's PIDs whenever they are found, by whoever looks. */
  onLook?(pids: number[]): void;
}

export interface JobExit {
  code?: number;
  signal?: NodeJS.Signals;
  /** The system's code, when the command could not be started. */
  startError?: string;
}

const BACKGROUND = /(?<![&>])&(?![&>])/;

/** A command that we start, in a session of its own. If we die, it is ended. */
export class Job extends JobTree {
  readonly ended: Promise<void>;
  /** Set once it has ended. */
  exit?: JobExit;
  private child?: Pick<Subprocess, 'pid' | 'kill'>;

  constructor(private readonly spec: JobSpec) {
    super({ marker: spec.marker, saysNohup: spec.argv.some(saysNohup), known: [] }, spec.home);
    this.pauser.tellReaper();
    this.ended = this.launch(spec)
      .catch((error): JobExit => ({ startError: codeOf(error) ?? 'EINVAL' }))
      .then(async (exit) => {
        await this.watchLeft();
        this.exit = exit;
      });
  }

  override look(table?: ProcessFacts[]): ProcessFacts[] {
    const members = super.look(table);
    this.spec.onLook?.(members.map(({ pid }) => pid));
    return members;
  }

  /** Its foreground command is under `nohup`. In Node and on a Mac only the job's line shows that. */
  outlivesHangup(): boolean {
    const isInForeground = this.group.saysNohup && !this.spec.argv.some((word) => BACKGROUND.test(word));
    return isInForeground || this.look().some(({ pid }) => isUnderNohup(pid) && !hasBackgroundMark(pid));
  }

  override interrupt(signal: NodeJS.Signals): void {
    if (this.group.leader) super.interrupt(signal);
    else this.stop();
  }

  override stop(branches?: Spared[], shortage?: Shortage): void {
    super.stop(branches, shortage);
    // Where a sandbox hides the process table. Until we have reaped our own child, its PID can be no other's.
    if (!this.group.leader && this.child?.pid) this.child.kill('SIGKILL');
  }

  private async launch({ argv, marker, env, cwd, pwd = cwd, input, output }: JobSpec): Promise<JobExit> {
    const [file = '', ...args] = argv;
    const child = execa(file, args, {
      // As after `cd`. Only a shell puts PWD right by itself, and make takes `$(PWD)` on trust.
      env: withMarker({ ...env, PWD: pwd }, marker),
      extendEnv: false,
      cwd,
      input,
      // execa takes any descriptor, though its types stop at 9.
      stdio: [input === undefined ? 'ignore' : 'pipe', output as 9, output as 9],
      detached: true,
      reject: false,
    });
    this.child = child;
    const { pid } = child;
    const leader = pid === undefined ? undefined : tryLook(() => readProcess(pid));
    this.group.leader = leader && { pid: leader.pid, instanceId: leader.instanceId };
    this.pauser.tellReaper();
    const { signal, exitCode, code } = await child;
    if (pid === undefined) return { startError: code };
    return signal ? { signal } : { code: exitCode };
  }
}
