// While a process saves: whether the machine can still wait for it. Pure.

/**
 * It cannot once half of what was left at the floor has gone, whoever took it, and that still falls by more than jitter.
 * Ask often: each answer also looks ahead by the fall since the last.
 */
export function watchRunningOut(
  readLeftBytes: () => number,
  floorBytes: number,
  firstBytes = readLeftBytes(),
): () => boolean {
  let [mostBytes, lastBytes] = [0, 0];
  return () => {
    const leftBytes = readLeftBytes();
    const leastBytes = Math.max(lastBytes - leftBytes, Math.min(firstBytes, floorBytes) / 2);
    [mostBytes, lastBytes] = [Math.max(mostBytes, leftBytes), leftBytes];
    return leftBytes < leastBytes && leftBytes < mostBytes - floorBytes / 8;
  };
}
