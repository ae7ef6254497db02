// Text to a `YamlDocument`. This is where the yaml library is loaded, so import it only when there is a file.
// Errors here are logged and published, and any part of a file may be a secret. So they never quote the library's
// messages, which hold excerpts, nor a key that does not look like a name.
import { type Document, type ErrorCode, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { badInput } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { foldSpelling } from '../../core/spelling.ts';
import { checkAsTyped } from './as-typed.ts';
import { KeyFault, type KeyPath, type YamlDocument } from './document.ts';

const NEEDS_QUOTES = "if it is a command or a prompt, put all of it in 'single quotes'";
const CAUSES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "YAML reads \\ inside double quotes; use 'single quotes'",
  BAD_INDENT: 'the indentation is uneven, or a bracket before this is never closed',
  BAD_SCALAR_START: 'text that starts with this sign needs quotes',
  BLOCK_AS_IMPLICIT_KEY: 'text that holds ": " needs quotes, or the next line is indented too far',
  MISSING_CHAR: `a quote, bracket, comma, colon or dash is missing, or the indentation is uneven; ${NEEDS_QUOTES}`,
  MULTILINE_IMPLICIT_KEY: 'write "key: value", with a plain space after the colon',
  MULTIPLE_DOCS: 'a second document starts here; remove the --- line',
};
/** By how the line starts. The library's code for these depends on what stands around them. */
const LINE_CAUSES: [RegExp, string][] = [
  [/^ *\t/, 'this line is indented with a tab; use spaces'],
  [/^ *\u00A0/, 'this line is indented with no-break spaces, as copied from a web page; use plain ones'],
  [/^```/, 'remove the ``` lines, which belong to Markdown'],
];
const OTHER_CAUSE = `YAML does not expect what stands here; check the indentation, and ${NEEDS_QUOTES}`;

const keyOf = ({ key }: { key: unknown }): string => String(isScalar(key) ? key.value : '');

/** A key is shown if it is a short word, or has keys below it as an agent's name does. Any other may be a secret. */
function shownKey(key: string, node: unknown): string {
  const isName = isMap(node) && node.items.length > 0 && /^[^/:=]{1,30}$/.test(key);
  return isName || /^[a-z][a-z_ -]{0,19}$/i.test(key) ? key : '…';
}

/** The offset of the deepest part of `path` that the text holds, and each step as it may be shown. */
function locate(document: Document, path: KeyPath): { offset: number; steps: string[] } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  const steps = path.map((step, index) => {
    const pairs = isMap(node) ? node.items : [];
    const keys = pairs.map(keyOf);
    const exact = keys.lastIndexOf(String(step));
    const pair = pairs[exact >= 0 ? exact : keys.map(foldSpelling).indexOf(foldSpelling(String(step)))];
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    return typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${shownKey(String(step), node)}`;
  });
  return { offset, steps };
}

/** The first fault that leaves the file without a structure, as an offset and a cause. */
function findSyntaxFault(document: Document, aliased: Set<string>): [number, string] | undefined {
  let fault: [number, string] | undefined;
  const anchors = new Set<string | undefined>();
  visit(document, {
    Value: (_, node) => void anchors.add(node.anchor),
    Alias(_, { source, range }) {
      aliased.add(source);
      if (!anchors.has(source)) fault ??= [range?.[0] ?? 0, 'text that starts with * needs quotes'];
    },
  });
  const [error] = document.errors;
  return fault ?? (error && [error.pos[0], CAUSES[error.code] ?? OTHER_CAUSE]);
}

/** Where the value that YAML gives is not what the person typed, and why. */
function* findFlaws(node: unknown, path: KeyPath, text: string, aliased: Set<string>): Generator<[KeyPath, string]> {
  if (!isNode(node)) return;
  const isGarbled = isScalar(node) && /[\0\uFFFD]/.test(String(node.value));
  const cause = checkAsTyped(node, path, text, aliased) ?? (isGarbled ? 'save the file as UTF-8' : undefined);
  if (cause) yield [path, cause];
  // An alias could carry the wrong text to another setting. An empty list is refused wherever it lands.
  if (cause && isScalar(node)) node.value = [];
  if (isSeq(node))
    for (const [index, item] of node.items.entries()) yield* findFlaws(item, [...path, index], text, aliased);
  const keys = new Set<string>();
  for (const pair of isMap(node) ? node.items : []) {
    const isMerge = isScalar(pair.key) && typeof pair.key.value === 'symbol';
    const key = keyOf(pair);
    if (keys.has(key) && !isMerge) yield [[...path, key], 'this key is given twice; keep one'];
    keys.add(key);
    yield* findFlaws(pair.value, isMerge ? path : [...path, key], text, aliased);
  }
}

/** Throws bad input when the text has no structure. `text` has LF line ends. */
export function parseYaml(text: string, file: string): YamlDocument {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: false,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const messageAt = (offset: number, cause: string): string =>
    `${file}:${lineCounter.linePos(offset).line}: ${printable(cause)}`;
  function errorAt(path: KeyPath, cause: string, named = path): KeyFault {
    const { offset, steps } = locate(document, path);
    const place = steps.slice(0, named.length).join('');
    return new KeyFault(messageAt(offset, place ? `${place}: ${cause}` : cause), path);
  }

  const aliased = new Set<string>();
  const fault = findSyntaxFault(document, aliased);
  if (fault) {
    const [offset, cause] = fault;
    const line = text.slice(offset - lineCounter.linePos(offset).col + 1);
    throw badInput(messageAt(offset, LINE_CAUSES.find(([start]) => start.test(line))?.[1] ?? cause));
  }
  const flaws = [...findFlaws(document.contents, [], text, aliased)].map((flaw) => errorAt(...flaw));
  try {
    return { value: document.toJS(), flaws, errorAt };
  } catch {
    throw badInput(messageAt(0, 'its aliases repeat too much, or << is given something other than a mapping'));
  }
}
