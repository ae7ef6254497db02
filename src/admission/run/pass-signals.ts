import type { Job } from '../job/job.ts';
import { ENDING_SIGNALS, listenFor, suspend } from '../job/own-signals.ts';
import { startGroupWitness } from './group-witness.ts';

/** These mean something to one program, and would kill its unprepared children. */
const PRIVATE_SIGNALS: NodeJS.Signals[] = ['SIGUSR1', 'SIGUSR2', 'SIGALRM'];

/**
 * Hands our signals on to the job. Call it before the job starts, so that none is lost in between: listeners only
 * run once the caller has yielded. Returns the way to stop.
 */
export function passSignals(getJob: () => Job, sharesGroup: boolean): () => void {
  const witness = sharesGroup ? startGroupWitness() : undefined;
  const stopListening = listenFor([...ENDING_SIGNALS, ...PRIVATE_SIGNALS, 'SIGTSTP'], async (name) => {
    const job = getJob();
    if (name === 'SIGTSTP') return suspend(sharesGroup ? [] : [job]);
    if (!(await witness?.sawSignal())) {
      if (PRIVATE_SIGNALS.includes(name)) job.signalLeader(name);
      else job.signalGroup(name);
    }
    // A paused job cannot act on it.
    if (ENDING_SIGNALS.includes(name)) job.resume();
  });
  return () => {
    stopListening();
    witness?.dismiss();
  };
}
