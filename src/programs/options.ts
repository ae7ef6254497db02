// Tells a command's options from its operands. `valued` lists the options that take the next word as their value.

/** Of words that are separated by white space. */
export const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** `options` are those before the first operand, without their values. `operands` is all from there on. */
export function splitOptions(args: string[], valued = ''): { options: string[]; operands: string[] } {
  const takesValue = setOf(valued);
  const options: string[] = [];
  let index = 0;
  for (let word = args[0]; word !== undefined && /^[-+]/.test(word); word = args[index]) {
    options.push(word);
    index += takesValue.has(word) ? 2 : 1;
    if (word === '--') break;
  }
  return { options, operands: args.slice(index) };
}

export const afterOptions = (args: string[], valued = ''): string[] => splitOptions(args, valued).operands;

/** The first few words that are not options or their values, such as a subcommand and its own. */
export function leadingWords(args: string[], count: number, valued = ''): string[] {
  const [first, ...rest] = afterOptions(args, valued);
  return first === undefined || count === 0 ? [] : [first, ...leadingWords(rest, count - 1, valued)];
}
