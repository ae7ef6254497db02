// Commands and prompts are full of signs that mean something to YAML. Each is kept as typed, or refused.
import { isScalar, isSeq, type Node, type Scalar, type YAMLSeq } from 'yaml';
import { foldSpelling } from '../../core/spelling.ts';
import type { KeyPath } from './document.ts';

/** What a value is for: a line for a shell, prose, or text that reaches a program as one argument. */
type Use = 'line' | 'prompt' | 'word';

const WORD_KEYS = ['command', 'args', 'allowedtools', 'cwd', 'envfile', 'heartbeat', 'inbox'];
const QUOTE_IT = "put all of it in 'single quotes', or write | and put it on the next line";

function useAt(path: KeyPath): Use | undefined {
  const keys = path.filter((step) => typeof step === 'string').map(foldSpelling);
  // A batch file is a list of commands, bare or under `jobs`.
  const isJob = keys.every((key) => key === 'jobs');
  const key = isJob ? 'command' : (keys.at(-1) ?? '');
  const depth = path.length - 1 - path.findLastIndex((step) => typeof step === 'string') - (isJob ? 1 : 0);
  if (depth < 0) return undefined;
  if (key === 'prompt') return 'prompt';
  if (key === 'command' && depth === 0) return 'line';
  return WORD_KEYS.includes(key) ? 'word' : undefined;
}

/** Whether what YAML takes for a comment may be the rest of the text, as in `Fix issue #12`. */
function isCutShort(use: Use, typed: string, comment: string): boolean {
  if (/^(\t|\s{2,})#(\s|$)/.test(comment)) return false;
  return use === 'prompt' || /\s/.test(typed) || /^\s*#\S/.test(comment);
}

function checkPlain(scalar: Scalar, path: KeyPath, use: Use, text: string): string | undefined {
  const [start = 0, end = 0] = scalar.range ?? [];
  const typed = text.slice(start, end);
  // `null` and `~` are words like any other, except where they stand for a whole setting that is left out.
  const isWord = typeof path.at(-1) === 'number' || (typed === '~' && path.at(-1) === 'cwd');
  if (scalar.value === null && typed && isWord) scalar.value = typed;

  // An empty value stands right at its comment, after the spaces.
  const from = typed ? end : text.slice(0, end).trimEnd().length;
  const [comment] = /^[ \t]+#.*/.exec(text.slice(from)) ?? [];
  if (comment && use === 'line') {
    // After one of these signs a shell may read the # as text. So the comment is put back, and the shell decides.
    if (/['"`\\$]/.test(typed)) scalar.value += comment;
  } else if (comment && isCutShort(use, typed, comment)) {
    return `YAML would drop the text from " #" on; ${QUOTE_IT}. For a comment, put two spaces before "# "`;
  }
  return use === 'prompt' && hasLineWithHash(text, start, end)
    ? 'YAML would drop the line that starts with #; write | above the text'
    : undefined;
}

/** A comment that is indented like a first or a further line of the text. */
function hasLineWithHash(text: string, start: number, end: number): boolean {
  if (/\n( +)#.*\n\s*?\1$/.test(text.slice(text.lastIndexOf(':\n', start), start))) return true;
  const [, indent] = /^\s*\n( +)#/.exec(text.slice(end)) ?? [];
  const line = text.slice(text.lastIndexOf('\n', start - 1) + 1, start);
  const margin = /^[ -]*/.exec(line)?.[0].length ?? 0;
  return indent !== undefined && indent.length >= margin + (line.trim() ? 1 : 0);
}

/** `[ -f a.txt ]` is a test to a shell, and to YAML a list with one long word. */
function isShellTest({ flow, range, items: [first] }: YAMLSeq, text: string): boolean {
  return Boolean(
    flow && text[(range?.[0] ?? 0) + 1] === ' ' && isScalar(first) && /^[^/~]*[\s$]/.test(`${first.value}`),
  );
}

/**
 * YAML turns a line's end into a space, in quotes too. That is harmless after `&&`, `|` or `;`, or
 * before an empty line.
 */
function joinsLines({ type }: Scalar, typed: string): boolean {
  if (type === 'BLOCK_LITERAL' || type === 'BLOCK_FOLDED') return false;
  const unescaped = type === 'QUOTE_DOUBLE' ? typed.replace(/\\[\\\n]/g, '_') : typed;
  return /(?<![|;\s]|&&)[ \t]*\n(?![ \t]*\n)/.test(unescaped);
}

/** Why this node cannot be taken as it was typed. Where it can, puts back what YAML took from it. */
export function checkAsTyped(node: Node, path: KeyPath, text: string, aliased: Set<string>): string | undefined {
  if (node.tag && node.tag !== 'tag:yaml.org,2002:str') return `YAML would drop the leading !; ${QUOTE_IT}`;
  const use = useAt(path);
  if (!use) return undefined;
  if (isSeq(node) && use === 'line' && isShellTest(node, text)) return `YAML would read [ ] as a list; ${QUOTE_IT}`;
  if (!isScalar(node)) return undefined;
  if (node.anchor && !aliased.has(node.anchor)) return `YAML would drop the word that starts with &; ${QUOTE_IT}`;
  const typed = text.slice(node.range?.[0], node.range?.[1]);
  if (node.type === 'QUOTE_DOUBLE' && /\\[0abefvN_LP]/.test(typed.replaceAll('\\\\', ''))) {
    return `in double quotes YAML would turn this \\ into a control character; ${QUOTE_IT}`;
  }
  if (use === 'line' && joinsLines(node, typed)) {
    return 'YAML would join these lines into one; write | above them to keep them apart, or > to join them';
  }
  return node.type === 'PLAIN' ? checkPlain(node, path, use, text) : undefined;
}
