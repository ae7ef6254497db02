// What came of one story under one guard, from the kernel's own record. Pure.
const SIGNALS = { 9: 'KILL', 15: 'TERM', 18: 'CONT', 19: 'STOP' };
/** A line of the kernel's trace: the task, its time, and the event. */
const TRACE_LINE = /^ *(.+)-\d+ +\[\d+\] \S+ +(\d+\.\d+): (.*)$/;
/** These send signals as part of a story. Whoever else does is the guard. */
const STAND_INS = ['director', 'claude', 'jest', 'make'];

/** The readings of guest/unwatched/gauge.c, and the signals. */
export function parseTrace(lines) {
  const [readings, signals] = [[], []];
  for (const line of lines) {
    const [, sender, time, event = ''] = TRACE_LINE.exec(line) ?? [];
    const [, available, swap] = /memory (\d+) (\d+)/.exec(event) ?? [];
    const [, number, code, program, pid] = /sig=(\d+) .* code=(\S+) comm=(.+) pid=(\d+)/.exec(event) ?? [];
    const seconds = Number(time);
    if (available) readings.push({ seconds, availableMib: available / 1024, swapMib: swap / 1024 });
    if (number)
      signals.push({ seconds, sender, signal: SIGNALS[number], isSent: code === '0', program, pid: Number(pid) });
  }
  return { readings, signals };
}

/**
 * From the first reading under the bar to the guard's first signal. Where the signal came first, `spareMib` is how far
 * above the bar memory still was. Undefined when the bar was never reached and nothing was sent.
 */
function reactionOf(readings, signal, mibAboveBar) {
  const before = readings.filter(({ seconds }) => !signal || seconds <= signal.seconds);
  const crossing = before.find((reading) => mibAboveBar(reading) <= 0);
  if (crossing) return { seconds: (signal?.seconds ?? Number.POSITIVE_INFINITY) - crossing.seconds };
  return signal && { seconds: 0, spareMib: mibAboveBar(before.at(-1)) };
}

/** The most memory that went within `spanSeconds`, as a rate, in MiB a second. */
export function fastestFall(readings, spanSeconds) {
  const leftOf = ({ availableMib, swapMib }) => availableMib + swapMib;
  const rates = readings.map((from, index) => {
    const to = readings.find(({ seconds }, later) => later > index && seconds - from.seconds >= spanSeconds);
    return to ? (leftOf(from) - leftOf(to)) / (to.seconds - from.seconds) : 0;
  });
  return Math.max(0, ...rates);
}

/** `guard` may have `mibAboveBar(reading)` and the `signals` with which it answers that bar. */
export function lossesOf(events, { readings, signals }, guard) {
  const all = (name) => events.filter(({ event }) => event === name);
  const [[began], [ended]] = ['began', 'ended'].map(all);
  const byKernel = new Set(all('oom').map(({ pid }) => pid));
  // Only what kill() sent. The OOM killer's signal seems to come from any task, and Node raises a TERM again on itself.
  const byGuard = signals.filter(({ sender, isSent }) => isSent && !STAND_INS.includes(sender));
  const programOf = (pid) => signals.find((signal) => signal.pid === pid)?.program ?? 'unknown';
  const fatal = byGuard.filter(({ signal, program }) => ['KILL', 'TERM'].includes(signal) && program !== 'sh');
  const done = all('done').map(({ work }) => work);
  const unfinished = all('wanted').filter(({ work }) => !done.includes(work));
  const answer = byGuard.find(({ signal }) => guard.signals?.includes(signal));
  return {
    oomKilled: [...byKernel].map(programOf),
    guardKilled: [...new Set(fatal.map(({ pid }) => pid))].map(programOf),
    lost: [...new Set([...all('lost'), ...unfinished].map(({ work }) => work))],
    finishSeconds: ended.isFinished ? Math.round((ended.at - began.at) / 1000) : undefined,
    reaction: guard.mibAboveBar && reactionOf(readings, answer, guard.mibAboveBar),
  };
}
