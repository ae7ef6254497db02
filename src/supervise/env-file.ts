// A unit's `envFile`. Not dotenv, which skips a line that it cannot read where we must name it, cuts `a#b` short, and
// leaves `\"` and `$NAME` as they stand. An error never quotes its line: any part of that may be a secret.
import { badInput } from '../core/errors.ts';
import { KiB } from '../core/units.ts';
import { readExactText } from '../store/files.ts';

const MAX_BYTES = 256 * KiB;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', $: '$', '`': '`' };

const BLANK = /[^\S\n]*(?:#[^\n]*)?(?:\n|$)/y;
const NAME = /[^\S\n]*(?:export[ \t]+)?([A-Za-z_]\w*)[^\S\n]*=/y;
const QUOTED = /[^\S\n]*(?:'([^']*)'|"((?:[^"\\]|\\[\s\S])*)")/y;
const BARE = /[^\n]*/y;
const EXPANSION = /\$[A-Za-z_{(]/;

/** `NAME=value` lines, as dotenv files and simple shell scripts have them. Nothing is expanded or run. */
export function parseEnvFile(content: string, path: string): Map<string, string> {
  const text = content.replace(/\r\n?/g, '\n');
  const variables = new Map<string, string>();
  let position = 0;
  let entryAt = 0;

  function fail(cause: string): never {
    throw badInput(`${path}, line ${text.slice(0, entryAt).split('\n').length}: ${cause}`);
  }

  function take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    position += match?.[0].length ?? 0;
    return match;
  }

  function refuseExpansion(value: string): void {
    if (EXPANSION.test(value)) fail("$ is not expanded here; write the value out, or keep the $ with 'single quotes'");
  }

  function takeValue(): string {
    const quoted = take(QUOTED);
    if (!quoted) {
      const value = (take(BARE)?.[0] ?? '').split(/\s#/, 1).join('').trim();
      if (/^['"]/.test(value)) fail('the quote is never closed');
      if (/^[‘’“”]/.test(value)) fail('the value has curly quotes; use straight ones');
      refuseExpansion(value);
      return value;
    }
    if (!take(BLANK)) fail('there is text after the closing quote');
    const [, literal, escaped = ''] = quoted;
    refuseExpansion(escaped.replace(/\\./gs, ' '));
    return literal ?? escaped.replace(/\\(.)/gs, (whole, letter: string) => ESCAPES[letter] ?? whole);
  }

  while (position < text.length) {
    entryAt = position;
    if (take(BLANK)) continue;
    const name = take(NAME)?.[1] ?? fail('expected NAME=value, with a name of letters, digits and _');
    const value = takeValue();
    if (value.includes('\0')) fail('the value holds a NUL character');
    variables.set(name, value);
  }
  return variables;
}

export function readEnvFile(path: string): Map<string, string> {
  const text = readExactText(path, MAX_BYTES);
  if (text === undefined) throw badInput(`${path}: there is no such file`);
  return parseEnvFile(text.replace(/^\uFEFF/, ''), path);
}
