/** Calls on a dead mount that were given up. Node cannot exit while one is pending, not even by `process.exit`. */
export const hungCalls = new Set<Promise<unknown>>();

/** For a command whose work is done. Only a signal can end it, so its exit code is lost. */
export function endIfHung(): void {
  if (hungCalls.size === 0) return;
  const end = (): void => {
    console.error('mac-pressure: done, but a mount does not answer, so it ends by a signal');
    process.removeAllListeners('SIGTERM').kill(process.pid, 'SIGTERM');
  };
  setTimeout(end, 2000).unref();
}
