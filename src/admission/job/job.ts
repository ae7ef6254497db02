import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessFacts } from '../../host/process/facts.ts';
import { readProcess } from '../../host/process/identity.ts';
import { signalAll } from '../../kill/signal.ts';
import { codeOf } from '../../model/errors.ts';
import { listProcessTable } from '../../probe/process-table.ts';
import { type Keeper, startKeeper } from './keeper.ts';
import { hasMarker, withMarker } from './marker.ts';
import { findMembers, type JobGroup, type Members } from './membership.ts';
import { endAll } from './reap.ts';

export type MeasuredProcess = ProcessFacts & { memoryBytes: number };

export interface JobSpec {
  argv: string[];
  marker: string;
  stdio: StdioOptions;
  env: NodeJS.ProcessEnv;
  cwd?: string;
  /** Written to the job's standard input, which must be a pipe. */
  input?: string;
  /** Node can give a child its own group only with its own session, which would cost it the terminal. */
  sharesGroup?: boolean;
}

export interface JobExit {
  code?: number;
  signal?: NodeJS.Signals;
  /** The system's code, when the command could not be started. */
  startError?: string;
}

const PAUSE_ROUNDS = 5;
/** After `setsid daemon &`, the shell can be gone before the daemon has left the group. */
const DETACH_WAIT_MS = 300;

/** A sandbox may forbid a look at processes, and the job must run all the same. */
function tryLook<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** A command that we started, and everything that it starts. */
export class Job {
  /** Settles when the command has ended and nothing of its group is left. */
  readonly ended: Promise<void>;
  /** Set from then on. */
  exit?: JobExit;
  private onEnd?: () => void;
  private readonly group: JobGroup;
  private readonly keeper: Keeper = startKeeper();
  private readonly strangers = new Set<string>();
  private child?: ChildProcess;
  private paused: ProcessFacts[] = [];
  private stopping?: Promise<void>;

  constructor(spec: JobSpec) {
    const sharedPgid = spec.sharesGroup ? tryLook(() => readProcess(process.pid)?.pgid) : undefined;
    this.group = { marker: spec.marker, sharedPgid, known: [] };
    this.tellKeeper();
    this.ended = this.launch(spec).then(async (exit) => {
      await this.stopping;
      this.resume();
      if (spec.sharesGroup || this.hasOwnGroup()) await this.endLeftovers();
      await this.keeper.dismiss();
      this.exit = exit;
      this.onEnd?.();
    });
  }

  /** `undefined` when it is still going after that long. */
  endedWithin(ms: number): Promise<JobExit | undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.exit ? 0 : ms, this.exit);
      this.onEnd = () => {
        clearTimeout(timer);
        resolve(this.exit);
      };
    });
  }

  /** `undefined` when the process table cannot be read. */
  look(table = tryLook(listProcessTable)): Members<MeasuredProcess> | undefined {
    if (!table) return undefined;
    const members = findMembers(this.group, table, (row) => this.isMarked(row));
    if (this.group.sharedPgid !== undefined) this.group.known = members.group.map(({ birth }) => birth);
    this.tellKeeper();
    return members;
  }

  signalLeader(name: NodeJS.Signals): void {
    // Until we have reaped our own child, its PID can be no other's.
    if (this.child?.pid) this.child.kill(name);
  }

  signalGroup(name: NodeJS.Signals): void {
    const group = this.look()?.group ?? [];
    const deliveries = signalAll(group, name);
    const leaderIndex = group.findIndex(({ pid }) => pid === this.child?.pid);
    // It may have called exec since the look.
    if (deliveries[leaderIndex] !== 'sent') this.signalLeader(name);
  }

  pause(): void {
    // Again, for whatever was forked between the look and the signal.
    for (let round = 0; round < PAUSE_ROUNDS; round++) {
      const awake = (this.look()?.tree ?? []).filter((row) => !this.paused.some((it) => it.identity === row.identity));
      if (awake.length === 0) return;
      this.paused.push(...awake);
      this.tellKeeper();
      signalAll(awake, 'SIGSTOP');
    }
  }

  resume(): void {
    if (this.paused.length === 0) return;
    // Children first, so that no parent takes a child for stopped. The look finds one that stopped inside an exec.
    const tree = this.look()?.tree ?? [];
    const outside = this.paused.filter((it) => !tree.some((row) => row.birth === it.birth));
    signalAll([...tree, ...outside].reverse(), 'SIGCONT');
    this.paused = [];
    this.tellKeeper();
  }

  /** Ends the whole tree. */
  stop(): void {
    this.stopping ??= endAll(() => this.look()?.tree ?? []).then(() => this.signalLeader('SIGKILL'));
  }

  private launch({ argv: [file = '', ...args], marker, env, cwd, stdio, input, sharesGroup }: JobSpec) {
    return new Promise<JobExit>((resolve) => {
      const fail = (error: unknown): void => resolve({ startError: codeOf(error) });
      try {
        this.child = spawn(file, args, { env: withMarker(env, marker), cwd, stdio, detached: !sharesGroup });
      } catch (error) {
        return fail(error);
      }
      const { pid } = this.child;
      this.child.on('error', (error) => pid ?? fail(error));
      this.child.on('exit', (code, signal) => resolve(signal ? { signal } : { code: code as number }));
      this.child.stdin?.on('error', () => undefined).end(input);
      const leader = pid === undefined ? undefined : tryLook(() => readProcess(pid));
      this.group.leader = leader && { pid: leader.pid, birth: leader.birth };
      this.tellKeeper();
    });
  }

  private async endLeftovers(): Promise<void> {
    if (!this.look()?.group.length) return;
    await sleep(DETACH_WAIT_MS);
    await endAll(() => this.look()?.group ?? []);
  }

  /** Signal 0 only asks. Most jobs leave nothing, and are spared a look at the whole table. */
  private hasOwnGroup(): boolean {
    const { leader } = this.group;
    return leader !== undefined && tryLook(() => process.kill(-leader.pid, 0)) === true;
  }

  private isMarked({ pid, identity }: ProcessFacts): boolean {
    if (pid === process.pid || this.strangers.has(identity)) return false;
    if (hasMarker(pid, this.group.marker)) return true;
    this.strangers.add(identity);
    return false;
  }

  private tellKeeper(): void {
    this.keeper.entrust({ group: this.group, paused: this.paused.map(({ pid, identity }) => ({ pid, identity })) });
  }
}
