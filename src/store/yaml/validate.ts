// Checks a value against its schema, and words the first misfit as advice that quotes no secret.
import * as z from 'zod/mini';
import type { KeyPath, YamlDocument } from './document.ts';

const TYPE_WORDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  object: 'indented "key: value" lines',
  record: 'indented "key: value" lines',
};

const BOUND_UNITS: Record<string, string> = { array: ' item(s)', string: ' character(s)' };

/** For faults whose schema gives no words of its own. */
function adviceFor(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return `use ${TYPE_WORDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `use one of ${issue.values.join(', ')}`;
    case 'too_small':
      return `use ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${BOUND_UNITS[issue.origin] ?? ''}`;
    case 'too_big':
      return `use ${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${BOUND_UNITS[issue.origin] ?? ''}`;
    case 'invalid_format':
      return `use text that matches ${issue.pattern ?? issue.format}`;
    default:
      return 'this value is not allowed here';
  }
}

/** Of a union's alternatives, the one that came nearest has the most useful complaint. */
function innermost(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  const inner = issue.code === 'invalid_union' ? issue.errors.flat() : issue.code === 'invalid_key' ? issue.issues : [];
  const nearest = inner.find(({ path, code }) => path.length > 0 || code !== 'invalid_type');
  if (nearest) return innermost({ ...nearest, path: [...issue.path, ...nearest.path] });
  if (inner.length === 0 || issue.message.startsWith('use ')) return issue;
  return { ...issue, message: inner.map(({ message }) => message).join(', or ') };
}

/**
 * The value found is quoted only where the advice asks for a choice, a switch or an amount. Any other
 * may be a secret.
 */
const FOR_NO_SECRET = /^use (one of|true or false|a (whole )?number)/;
const WORD_OR_AMOUNT = /^([a-z]{1,10}|[-+]?[\d.,]{1,7} ?[a-z%]{0,7})$/i;

function foundWords({ input, code, message }: z.core.$ZodIssue): string {
  if (typeof input === 'object') return input === null ? 'empty; ' : '';
  if (input === undefined) return code === 'custom' ? '' : 'missing; ';
  const mayQuote =
    (FOR_NO_SECRET.test(message) || (typeof input === 'number' && code.startsWith('too_'))) &&
    WORD_OR_AMOUNT.test(String(input));
  return mayQuote ? `found ${JSON.stringify(input)}; ` : '';
}

/** Checks a tidied value that stands at `path` in the document. */
export function validate<T>(document: YamlDocument, value: unknown, schema: z.core.$ZodType<T>, path: KeyPath = []): T {
  const result = z.safeParse(schema, value, { error: adviceFor, reportInput: true });
  if (result.success) return result.data;
  const issue = innermost(result.error.issues[0] as z.core.$ZodIssue);
  throw document.errorAt([...path, ...issue.path], `${foundWords(issue)}${issue.message}`);
}
