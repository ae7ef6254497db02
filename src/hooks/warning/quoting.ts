// Makes text from the verdict safe and short enough to quote in a warning.
import { printable } from '../../core/safe-text.ts';

const MAX_QUOTED_CHARS = 300;

export const countWords = (text: string): number => text.match(/\S+/g)?.length ?? 0;

/** A phrase from the verdict, which may quote outside names: one line that can open no tag and no code span. */
export function phrase(text: string, maxWords: number): string {
  const inert = printable(text, MAX_QUOTED_CHARS).replaceAll('`', "'").replaceAll('<', '‹');
  const words = inert.replace(/[.\s]+$/, '').match(/\S+/g) ?? [];
  const cut = words.length > maxWords ? `${words.slice(0, maxWords).join(' ')}…` : words.join(' ');
  // A name that is cut short must not take our next words into its quotation marks.
  return cut.split('"').length % 2 === 0 ? `${cut}"` : cut;
}

/** A command as a code span. One that would have to be altered is left out, since it would no longer be the fix. */
export function codeSpan(command: string | undefined): string | undefined {
  return command && phrase(command, 14) === command ? `\`${command}\`` : undefined;
}
