// Fits text to the cells of a terminal, where a colour code takes none, and a CJK letter or an emoji takes two.
// Loading these libraries takes longer than the whole check, so verdict.ts and status-line.ts must not import this.
import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';

const SHORT_COMMAND = /`[^`]{1,50}`/g;
const NO_BREAK_SPACE = '\u00a0';

export const widthOf = (text: string): number => stringWidth(text);

export const widest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf));

const fillerFor = (text: string, width: number): string => ' '.repeat(Math.max(0, width - widthOf(text)));

export const padded = (text: string, width: number): string => text + fillerFor(text, width);

export const clipped = (text: string, width: number, truncationCharacter = '…'): string =>
  cliTruncate(text, width, { truncationCharacter });

/** A short `command` stays on one line. Later lines are indented as far as `lead` is long. */
export function wrapped(lead: string, text: string, width: number): string[] {
  const joined = text.replace(SHORT_COMMAND, (command) => command.replaceAll(' ', NO_BREAK_SPACE));
  const lines = wrapAnsi(joined, width - lead.length)
    .replaceAll(NO_BREAK_SPACE, ' ')
    .split('\n');
  return lines.filter(Boolean).map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}

/** Rows of cells as aligned lines. The columns in `rightAligned` hold figures. */
export function tableLines(rows: string[][], rightAligned: number[] = []): string[] {
  const widths = (rows[0] ?? []).map((_, column) => widest(rows.map((row) => row[column] ?? '')));
  const aligned = (cell: string, column: number): string => {
    const filler = fillerFor(cell, widths[column] ?? 0);
    return rightAligned.includes(column) ? filler + cell : cell + filler;
  };
  return rows.map((row) => row.map(aligned).join('  ').trimEnd());
}
