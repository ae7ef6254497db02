export const OWN_PID = 900;
export const UID = 501;

export function factsOf(pid, fields = {}) {
  const instanceId = `boot-ns-${pid}-${fields.stamp ?? 100}`;
  const identity = `${instanceId}-${fields.exe ?? 'exe'}`;
  return {
    pid,
    ppid: 1,
    pgid: pid,
    uid: UID,
    name: 'node',
    startedAt: 5,
    zombie: false,
    instanceId,
    identity,
    ...fields,
  };
}

export const targetOf = (pid) => ({ pid, startedAt: 5, name: 'node', identity: factsOf(pid).identity });

export const systemError = (code) => Object.assign(new Error(code), { code });

/**
 * A process table in which we are 900, under 800, under 700. A process exits on TERM and KILL, unless its `on` has a
 * handler for the signal.
 */
export function fakeKernel(processes = {}) {
  const all = { 1: { ppid: 0 }, 700: {}, 800: { ppid: 700 }, [OWN_PID]: { ppid: 800 }, ...processes };
  const table = new Map(Object.entries(all).map(([pid, fields]) => [Number(pid), factsOf(Number(pid), fields)]));
  const timers = [];
  const kernel = {
    ownPid: OWN_PID,
    ownUid: UID,
    table,
    time: 0,
    sent: [],
    asked: [],
    /** What was sent but for CONT, with the time. */
    blows: () => kernel.sent.filter((line) => !line.includes('CONT')),
    after: (ms, happen) => timers.push({ at: kernel.time + ms, happen }),
    read(pids) {
      kernel.asked.push(pids);
      return pids.flatMap((pid) => table.get(pid) ?? []);
    },
    send(pid, signal) {
      kernel.sent.push(`${signal.slice(3)} ${pid} at ${kernel.time}`);
      const handler = table.get(pid).on?.[signal];
      if (handler) handler(kernel);
      else if (signal === 'SIGTERM' || signal === 'SIGKILL') table.delete(pid);
    },
    nowMs: () => kernel.time,
    async sleep(ms) {
      kernel.time += ms;
      for (const timer of timers.filter(({ at }) => at <= kernel.time))
        timers.splice(timers.indexOf(timer), 1)[0].happen();
    },
  };
  return kernel;
}

export const IGNORES_TERM = { on: { SIGTERM() {} } };

export function blind() {
  throw systemError('EPERM');
}
