// Splits a rule file into its `key: value` lines.
import { printable } from '../../core/safe-text.ts';
import { atPlace, RuleProblem } from './problem.ts';

/** Netdata cuts a line at 4096 bytes. */
const MAX_LINE_BYTES = 4000;

/** A bar is declared in what Netdata takes for a comment, so that the shipped files stay in its syntax. */
export const BAR_KEY = '#bar';
const DECLARATION = /^#bar\s+(?=[a-z]\w*\.[\w.]+\s*=)/i;
/** Such as `ram.yellow = 90  # why`. */
const MOVE = /^\$?([a-z]\w{0,49}\.[\w.]{1,50}) ?[=:]([^#]*)/i;

export interface Line {
  /** In lower case. It is `BAR_KEY` where a bar is declared, and the bar's name where one is moved. */
  key: string;
  /** With single spaces. */
  value: string;
  /** `file:line`, where it starts. */
  place: string;
}

export function checkLength(line: string): void {
  if (Buffer.byteLength(line) > MAX_LINE_BYTES) throw new RuleProblem(`the line is over ${MAX_LINE_BYTES} bytes`);
}

function split(text: string, place: string): Line {
  checkLength(text);
  const line = printable(text, MAX_LINE_BYTES).replace(/\s+/g, ' ').trim();
  if (DECLARATION.test(line)) return { key: BAR_KEY, value: line.replace(DECLARATION, ''), place };
  const [, bar, value = ''] = MOVE.exec(line) ?? [];
  if (bar) return { key: bar.toLowerCase(), value: value.trim(), place };
  // Errors are published, and a line that is no rule's may be a token, as from Netdata's notification settings.
  if (!/^[a-z][a-z _-]{0,19}:/i.test(line)) throw new RuleProblem("expected 'key: value'");
  const colon = line.indexOf(':');
  return { key: line.slice(0, colon).trim().toLowerCase(), value: line.slice(colon + 1).trim(), place };
}

/** Without comments and blank lines. A line that ends in a backslash goes on in the next. */
export function readLines(text: string, file: string): Line[] {
  const joined: { text: string; place: string }[] = [];
  let unfinished: (typeof joined)[number] | undefined;
  for (const [index, raw] of text.split(/\r\n|\r|\n/).entries()) {
    const part = raw.trim();
    if (DECLARATION.test(part)) joined.push({ text: part, place: `${file}:${index + 1}` });
    if (part.startsWith('#')) continue;
    if (part && !unfinished) {
      unfinished = { text: '', place: `${file}:${index + 1}` };
      joined.push(unfinished);
    }
    if (unfinished) unfinished.text += part.replace(/\\$/, ' ');
    if (!part.endsWith('\\')) unfinished = undefined;
  }
  return joined.map((line) => atPlace(line.place, () => split(line.text, line.place)));
}
