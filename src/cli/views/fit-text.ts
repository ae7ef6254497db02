// Lines here may hold colour codes, which take no room.
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches the terminal's colour codes
const COLOUR_CODE = /(\x1b\[[\d;]*m)/;
const SPACED_WORD = /( *)((?:`[^`]{1,50}`|[^ ])+)/g;

export function widthOf(line: string): number {
  return line.split(COLOUR_CODE).reduce((width, part, index) => width + (index % 2 ? 0 : [...part].length), 0);
}

export const padded = (line: string, width: number): string => line + ' '.repeat(Math.max(0, width - widthOf(line)));

/** Keeps every colour code, so that a colour which is cut short still ends. */
export function clipped(line: string, width: number): string {
  if (line.length <= width || widthOf(line) <= width) return line;
  let room = Math.max(0, width - 1);
  const parts = line.split(COLOUR_CODE).map((part, index) => {
    if (index % 2) return part;
    const kept = [...part].slice(0, room);
    room -= kept.length;
    return kept.join('');
  });
  return `${parts.join('')}…`;
}

/** For text without colour. A short `command` stays whole. Later lines are indented as far as `lead` is long. */
export function wrapped(lead: string, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const [, spaces, word = ''] of text.matchAll(SPACED_WORD)) {
    const last = lines.at(-1);
    const longer = `${last}${spaces}${word}`;
    if (last !== undefined && lead.length + longer.length <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.map((line, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + line);
}
