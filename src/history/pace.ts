/** Returns a test that passes once per period, and at once after the clock was set back. */
export function oncePer(periodMs: number): (at: number) => boolean {
  let lastAt = Number.NEGATIVE_INFINITY;
  return (at) => {
    if (at >= lastAt && at - lastAt < periodMs) return false;
    lastAt = at;
    return true;
  };
}
