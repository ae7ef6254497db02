import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { codeOf } from '../../core/errors.ts';
import { readProcess } from '../../process/identity.ts';
import { withMarker } from '../job/marker.ts';
import { JobTree, tryLook } from '../job/tree.ts';

export interface JobSpec {
  argv: string[];
  marker: string;
  stdio: StdioOptions;
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** Written to the job's standard input, which must be a pipe. */
  input?: string;
}

export interface JobExit {
  code?: number;
  signal?: NodeJS.Signals;
  /** The system's code, when the command could not be started. */
  startError?: string;
}

/** A command that we start, in a session of its own. */
export class Job extends JobTree {
  readonly ended: Promise<void>;
  /** Set once it has ended. */
  exit?: JobExit;
  private child?: ChildProcess;

  constructor(spec: JobSpec) {
    super({ marker: spec.marker, known: [] });
    this.tellKeeper();
    this.ended = this.launch(spec).then(async (exit) => {
      await this.release();
      this.exit = exit;
    });
  }

  override stop(request?: NodeJS.Signals): void {
    super.stop(request);
    // Where a sandbox hides the process table. Until we have reaped our own child, its PID can be no other's.
    if (!this.group.leader && this.child?.pid) this.child.kill('SIGKILL');
  }

  private launch({ argv: [file = '', ...args], marker, env, cwd, stdio, input }: JobSpec): Promise<JobExit> {
    return new Promise((resolve) => {
      const fail = (error: unknown): void => resolve({ startError: codeOf(error) });
      try {
        this.child = spawn(file, args, { env: withMarker(env, marker), cwd, stdio, detached: true });
      } catch (error) {
        return fail(error);
      }
      const { pid } = this.child;
      this.child.on('error', (error) => pid ?? fail(error));
      this.child.on('exit', (code, signal) => resolve(signal ? { signal } : { code: code as number }));
      this.child.stdin?.on('error', () => undefined).end(input);
      const leader = pid === undefined ? undefined : tryLook(() => readProcess(pid));
      this.group.leader = leader && { pid: leader.pid, instanceId: leader.instanceId };
      this.tellKeeper();
    });
  }
}
