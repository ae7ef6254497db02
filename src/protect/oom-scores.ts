// On Linux, makes the kernel's OOM killer take an agent's test, build or search before the terminal, the agent or us.
// It ends nothing, so it does not wait for protect to be on.
import type { Tick } from '../history/recorder.ts';
import { realKernel } from '../process/end/kernel.ts';
import { findObstacles } from '../process/end/signal.ts';
import { readOomScore, writeOomScore } from '../process/linux/oom.ts';
import { type WatchedProcess, withAncestors } from '../signals/observation.ts';
import { mayEndForRoom, mayPause } from '../signals/who-may-end-what.ts';
import type { Step } from './step.ts';

/** Near the top, which is 1000. Nobody else picks this number, so it is known as ours in a child, and after a restart. */
const RAISED = 987;

type Wish = 'raised' | 'usual' | 'either';

/** A build's own shells keep what they inherited, so that the compilers which they start are born with it. */
function wishFor(watched: WatchedProcess): Wish {
  if (!mayPause(watched)) return 'usual';
  if (mayEndForRoom(watched)) return 'raised';
  const { kind, detached } = watched.reading;
  const starter = withAncestors(watched).find(({ reading }) => reading.kind !== 'shell');
  return kind === 'shell' && !detached && starter && mayEndForRoom(starter) ? 'either' : 'usual';
}

const isStillItself = ({ reading: { pid, identity } }: WatchedProcess): boolean =>
  !findObstacles([{ pid, identity }], realKernel)[0];

export class OomScores implements Step {
  /** What each has been given, so that its score is read only when the wish changes. */
  private readonly settled = new WeakMap<WatchedProcess, Wish>();
  private readonly scoresBefore = new WeakMap<WatchedProcess, number>();
  private processes: WatchedProcess[] = [];

  onTick({ snapshot, observation }: Tick): void {
    const { os, uid } = observation.machine;
    if (os !== 'linux' || !snapshot.processes) return;
    this.processes = observation.processes.filter(({ reading }) => reading.uid === uid);
    for (const watched of this.processes) this.settle(watched, wishFor(watched));
  }

  /** With no monitor, nobody would put back the score of a server that a test starts. */
  close(): void {
    for (const watched of this.processes) this.settle(watched, 'usual');
  }

  private settle(watched: WatchedProcess, wish: Wish): void {
    if (this.settled.get(watched) === wish) return;
    const score = readOomScore(watched.reading.pid);
    if (score === undefined) return;
    const mustChange = wish === 'raised' ? score < RAISED : wish === 'usual' && score === RAISED;
    // One that runs another program by now is judged again at the next scan.
    if (mustChange && !isStillItself(watched)) return;
    this.settled.set(watched, wish);
    if (!mustChange) return;
    if (wish === 'usual') this.putBack(watched);
    else if (writeOomScore(watched.reading.pid, RAISED)) this.scoresBefore.set(watched, score);
  }

  /** To what it had, or would have inherited. Where the kernel refuses that as too low, to the monitor's own. */
  private putBack(watched: WatchedProcess): void {
    const { pid } = watched.reading;
    const inherited = withAncestors(watched)
      .map((above) => this.scoresBefore.get(above) ?? Math.max(0, readOomScore(above.reading.pid) ?? RAISED))
      .find((score) => score < RAISED);
    if (!writeOomScore(pid, inherited ?? 0)) writeOomScore(pid, Math.min(RAISED, readOomScore(process.pid) ?? 0));
  }
}
