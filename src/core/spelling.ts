import { distance as editDistance } from 'fastest-levenshtein';

/** `maxAgents`, `max_agents` and `Max-Agents` are one word. */
export const foldSpelling = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

export const sameWord = (word: string, choices: readonly string[]): string | undefined =>
  choices.find((choice) => foldSpelling(choice) === foldSpelling(word));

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

/** The likely spelling if there is one, and else what may be written. */
export function spellingAdvice(word: string, known: readonly string[], otherwise = `use ${known.join(', ')}`): string {
  const near = nearestWord(word, known);
  return near ? `did you mean ${near}?` : otherwise;
}
