// Fits text to the cells of a terminal, where a colour code takes none, and a CJK letter or an emoji takes two.
// Loading these libraries takes longer than the whole check, so verdict.ts and status-line.ts must not import this.
import { stripVTControlCharacters } from 'node:util';
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const SHORT_COMMAND = /`[^`]{1,50}`/g;
const NO_BREAK_SPACE = '\u00a0';

/** ASCII, and the marks, lines and blocks that the views draw with. */
const ONE_CELL_EACH = /^[ -~·×•…≤≥\u2500-\u25cf]*$/;

/** string-width is slow on all but ASCII: measuring its own lines with it, `watch` would take 3% of a core. */
export function widthOf(text: string): number {
  const plain = stripVTControlCharacters(text);
  return ONE_CELL_EACH.test(plain) ? plain.length : stringWidth(plain);
}

export const widest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf));

export const padded = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - widthOf(text)));

export function clipped(text: string, width: number, truncationCharacter = '…'): string {
  if (widthOf(text) <= width) return text;
  const cut = cliTruncate(text, width, { truncationCharacter });
  // cli-truncate 5 keeps a wide letter that straddles the cut, and is then one cell too long.
  return widthOf(cut) > width ? cliTruncate(text, width - 1, { truncationCharacter }) : cut;
}

/** A short `command` stays on one line. Later lines are indented as far as `lead` is long. */
export function wrapped(lead: string, text: string, width: number): string[] {
  const joined = text.replace(SHORT_COMMAND, (command) => command.replaceAll(' ', NO_BREAK_SPACE));
  const lines = wrapAnsi(joined, width - lead.length)
    .replaceAll(NO_BREAK_SPACE, ' ')
    .split('\n');
  return lines.filter(Boolean).map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}
