const NAME_LIMIT = 40;

/** A process, container or project name, cut to an alphabet that means nothing to a shell, a terminal or a prompt. */
export function safeName(name: string, limit = NAME_LIMIT): string {
  return (
    name
      .slice(0, limit)
      .trim()
      .replace(/[^\w .+@:-]/g, '_') || '_'
  );
}

/** Outside text for one line of a terminal or a notification: no control or invisible characters. */
export function printable(text: string, limit = 500): string {
  const cut = text.slice(0, limit);
  // Compiling the Unicode classes is a noticeable part of a hook's time.
  const line = /[^ -~]/.test(cut) ? cut.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, ' ') : cut;
  return text.length > limit ? `${line}…` : line;
}

/** One word of a POSIX shell command. */
export function shellWord(text: string): string {
  return /^[\w./:@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}
