/** `maxAgents`, `max_agents` and `Max-Agents` are one word. */
export const foldSpelling = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

export const sameWord = (word: string, choices: readonly string[]): string | undefined =>
  choices.find((choice) => foldSpelling(choice) === foldSpelling(word));

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [fromIndex, letter] of from.split('').entries()) {
    const next = [fromIndex + 1];
    for (let index = 0; index < to.length; index++) {
      const [replace = 0, remove = 0, insert = 0] = [row[index], row[index + 1], next[index]];
      next.push(Math.min(replace + (letter === to[index] ? 0 : 1), remove + 1, insert + 1));
    }
    row = next;
  }
  return row[to.length] ?? 0;
}

/** The choice that a misspelt word most likely means. */
export function nearestWord(word: string, choices: readonly string[]): string | undefined {
  const typed = foldSpelling(word).slice(0, 64);
  const [best] = choices
    .map((choice) => ({ choice, distance: editDistance(typed, foldSpelling(choice)) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(2, typed.length / 3) && best.distance < typed.length
    ? best.choice
    : undefined;
}
