// A machine has any number of processes and volumes, and a fixed number of charts to follow them.

/**
 * Gives the charts `ids` to the rivals with the highest claims, and among equals to the first. A holder keeps its slot,
 * since an alert's status stays with that, and its claim counts `lead` times, or equal ones would trade places.
 */
export function fillSlots<Rival>(
  ids: string[],
  held: ReadonlyMap<string, Rival>,
  rivals: Rival[],
  claimOf: (rival: Rival) => number,
  lead: number,
): [string, Rival][] {
  const holders = ids.map((id) => held.get(id));
  const rank = (rival: Rival): number => claimOf(rival) * (holders.includes(rival) ? lead : 1);
  const chosen = rivals.toSorted((a, b) => rank(b) - rank(a)).slice(0, ids.length);
  const newcomers = chosen.filter((rival) => !holders.includes(rival));
  const emptyFirst = [...ids.filter((id) => !held.has(id)), ...ids.filter((id) => held.has(id))];
  return emptyFirst.flatMap((id) => {
    const rival = chosen.find((one) => one === held.get(id)) ?? newcomers.shift();
    return rival ? [[id, rival]] : [];
  });
}
