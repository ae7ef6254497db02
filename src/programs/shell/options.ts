export const setOf = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

/** Drops the options before the first operand. Those in `valued` take the next word with them. */
export function afterOptions(args: string[], valued: Set<string>): string[] {
  let index = 0;
  for (let word = args[0]; word !== undefined && /^[-+]./.test(word); word = args[index]) {
    index += valued.has(word) ? 2 : 1;
    if (word === '--') break;
  }
  return args.slice(index);
}
