import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { badInput, messageOf, type UserError } from '../../model/errors.ts';
import { printable } from '../../model/safe-text.ts';
import { foldSpelling } from './spelling.ts';

export type KeyPath = readonly PropertyKey[];

export interface YamlDocument {
  /** Mappings, lists, `null` and text: only the schema knows whether `1.10` is a number. */
  value: unknown;
  /** Bad input that names the file, the line and the key. */
  errorAt(path: KeyPath, cause: string): UserError;
}

const PLAINER_CAUSES: Record<string, string> = {
  DUPLICATE_KEY: 'this key is given twice; keep one',
  MULTILINE_IMPLICIT_KEY: 'write "key: value", with a plain space after the colon',
  MULTIPLE_DOCS: 'a second document starts here; remove the --- line',
  TAB_AS_INDENT: 'this line is indented with a tab; use spaces',
};

/** The offset of the deepest part of `path` that the text holds. */
function offsetOf(document: Document, path: KeyPath): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    const pairs = isMap(node) ? node.items : [];
    const keys = pairs.map(({ key }) => String(isScalar(key) ? key.value : ''));
    const exact = keys.indexOf(String(step));
    const pair = pairs[exact >= 0 ? exact : keys.map(foldSpelling).indexOf(foldSpelling(String(step)))];
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

/** The first fault in the text itself, as an offset and a cause. */
function findFlaw(document: Document): [number, string] | undefined {
  let flaw: [number, string] | undefined;
  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) flaw ??= [alias.range?.[0] ?? 0, 'text that starts with * needs quotes'];
    },
    Scalar(_, scalar) {
      if (/[\0\uFFFD]/.test(String(scalar.value))) flaw ??= [scalar.range?.[0] ?? 0, 'save the file as UTF-8'];
    },
  });
  const [error] = document.errors;
  return flaw ?? (error && [error.pos[0], PLAINER_CAUSES[error.code] ?? error.message]);
}

const formatPath = (path: KeyPath): string =>
  path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${String(step)}`)).join('');

export function parseYaml(text: string, file: string): YamlDocument {
  const lineCounter = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), {
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    lineCounter,
  });
  const errorAtOffset = (offset: number, cause: string): UserError =>
    badInput(`${file}:${lineCounter.linePos(offset).line}: ${printable(cause)}`);
  const errorAt = (path: KeyPath, cause: string): UserError =>
    errorAtOffset(offsetOf(document, path), path.length > 0 ? `${formatPath(path)}: ${cause}` : cause);

  const flaw = findFlaw(document);
  if (flaw) throw errorAtOffset(...flaw);
  try {
    return { value: document.toJS(), errorAt };
  } catch (error) {
    throw errorAt([], messageOf(error));
  }
}
