import { once } from './once.ts';

const NAME_LIMIT = 40;
const PATH_LIMIT = 60;
/** Above Docker's longest generated names, so that a name still works in `docker stop`. */
export const CONTAINER_NAME_LIMIT = 128;

/**
 * Node takes milliseconds to compile Unicode's classes, even in a literal that never runs. So these are compiled at
 * their first use, and are asked only about characters that are not plain ASCII.
 */
const unicodePattern = (source: string): (() => RegExp) => once(() => new RegExp(source, 'u'));

/** Of any script. Some "letters" are invisible, or look like quotation marks. */
const letterOrDigit = unicodePattern(String.raw`(?![\p{Default_Ignorable_Code_Point}\u02b0-\u02ff])[\p{L}\p{M}\p{N}]`);
const invisible = unicodePattern(String.raw`[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]`);

/** A process, container or project name, cut to characters that mean nothing to a shell or a terminal. */
export function safeName(name: string, limit = NAME_LIMIT): string {
  const cut = name.slice(0, limit).trim().normalize();
  return cut.replace(/[^\w .+@:-]/gu, (other) => (letterOrDigit().test(other) ? other : '_')).slice(0, limit) || '_';
}

/** A name for a sentence. Any but one plain word is quoted, so that it cannot be read as our own words. */
export function quoteName(name: string, limit = NAME_LIMIT): string {
  const safe = safeName(name, limit);
  return /^[\w.+@-]*[\w+]$/.test(safe) ? safe : `"${safe}"`;
}

/** A path for a sentence, by the same rule. Of a long one, only the end. */
export function quotePath(path: string): string {
  const safe = path.replace(/[^/]+/g, (name) => safeName(name));
  const end = safe.length > PATH_LIMIT ? `...${safe.slice(-PATH_LIMIT)}` : safe;
  return /^[\w./+@-]*[\w/+]$/.test(end) ? end : `"${end}"`;
}

export const isInvisible = (character: string): boolean => invisible().test(character);

/** At most `limit` UTF-16 units, the ellipsis included, and never half a character. */
export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Outside text for one line of a terminal or a notification: no control or invisible characters. */
export function printable(text: string, limit = 500): string {
  const line = text.slice(0, limit).replace(/[^ -~]/gu, (other) => (isInvisible(other) ? ' ' : other));
  return text.length > limit ? `${line}…` : line;
}

/** One word of a POSIX shell command. */
export function shellWord(text: string): string {
  return /^[\w./:@%+,-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/**
 * A folder as a shell word. A character that a terminal would act on goes through `printf`, so the
 * word is safe to show.
 */
export function pathWord(path: string): string {
  if (printable(path, path.length) === path) return shellWord(path);
  const bytes = [...Buffer.from(`${path}/`)].map((byte) => {
    const character = String.fromCharCode(byte);
    return /[\w./ -]/.test(character) ? character : `\\${byte.toString(8).padStart(3, '0')}`;
  });
  return `"$(printf '${bytes.join('')}')"`;
}
