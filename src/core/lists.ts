export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Without the items whose key an earlier one has. */
export const firstOfEach = <Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] =>
  [...groupBy(items, keyOf).values()].map(([first]) => first as Item);

/** The items of `before` that are not in `now`. It is quick for long lists that have kept their order. */
export function lostFrom<Item>(before: Item[], now: Item[]): Item[] {
  let next = 0;
  const unmatched = before.filter((item) => {
    if (item !== now[next]) return true;
    next++;
    return false;
  });
  const rest = new Set(now.slice(next));
  return unmatched.filter((item) => !rest.has(item));
}

export function sumOf<Item>(items: Iterable<Item>, measure: (item: Item) => number): number {
  const list: Item[] = Array.isArray(items) ? items : [...items];
  return list.reduce((sum, item) => sum + measure(item), 0);
}

/** The first of the items that measure most. */
export function largest<Item>(items: Iterable<Item>, measure: (item: Item) => number): Item | undefined {
  let best: { item: Item; size: number } | undefined;
  for (const item of items) {
    const size = measure(item);
    if (!best || size > best.size) best = { item, size };
  }
  return best?.item;
}

/** Of an even count, the larger of the middle two. */
export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

/** Such as `a, b or c`. */
export const eitherOf = (words: string[]): string =>
  [words.slice(0, -1).join(', '), ...words.slice(-1)].filter(Boolean).join(' or ');

/** Such as `a, b and 3 more`. */
export const firstFew = (words: (string | number)[], shown: number, between = ', '): string =>
  words.slice(0, shown).join(between) + (words.length > shown ? ` and ${words.length - shown} more` : '');
