// Edits JSON with comments by splicing text. jsonc-parser's own `modify` reformats the neighbours of an edit, and
// drops the comments around a removed member.
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';

export type JsonPath = (string | number)[];

/** The parser takes no byte order mark, and a space in its place keeps every offset. */
const withoutMark = (text: string): string => text.replace(/^\uFEFF/, ' ');
const endOf = (node: Node): number => node.offset + node.length;

export const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

let lastParsed: { text: string; tree: Node | undefined } | undefined;

/** Registering asks about the same text hundreds of times, and a settings file may hold megabytes. */
function treeOf(text: string): Node | undefined {
  if (lastParsed?.text !== text) lastParsed = { text, tree: parseTree(withoutMark(text)) };
  return lastParsed.tree;
}

export const lineEndOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? '\n';

/** `LINE:COLUMN: CAUSE`. Text without any value has no fault. */
export function syntaxFault(text: string): string | undefined {
  const errors: ParseError[] = [];
  parseTree(withoutMark(text), errors, { allowEmptyContent: true });
  const [first] = errors;
  if (!first) return undefined;
  const lines = text.slice(0, first.offset).split('\n');
  const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
  return `${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}: ${cause.toLowerCase()}`;
}

/** Of two equal keys the last counts, as it does for the clients. */
export function nodeAt(text: string, path: JsonPath): Node | undefined {
  return path.reduce<Node | undefined>((node, step) => {
    if (typeof step === 'number') return node?.type === 'array' ? node.children?.[step] : undefined;
    return node?.children?.findLast(({ type, children }) => type === 'property' && children?.[0]?.value === step)
      ?.children?.[1];
  }, treeOf(text));
}

export function valueAt(text: string, path: JsonPath): unknown {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

/** What stands between a container's brackets. */
export const interiorOf = (text: string, node: Node): string => text.slice(node.offset + 1, endOf(node) - 1);

export const withInterior = (text: string, node: Node, interior: string): string =>
  splice(text, node.offset + 1, endOf(node) - 1, interior);

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';

const indentUnitOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function spansLines(text: string, node: Node | undefined): boolean {
  if (!node || interiorOf(text, node).includes('\n')) return true;
  return (
    !node.children?.length && spansLines(text, node.parent?.type === 'property' ? node.parent.parent : node.parent)
  );
}

const layOut = (text: string, value: unknown, indent: string): string =>
  JSON.stringify(value, null, indentUnitOf(text)).replaceAll('\n', lineEndOf(text) + indent);

/** Adds a last member to the container at `path`: an object if there is a `key`, else an array. Only inserts text. */
export function append(text: string, path: JsonPath, value: unknown, key?: string): string {
  const container = nodeAt(text, path) as Node;
  const last = container.children?.at(-1);
  const interior = interiorOf(text, container);
  const at = container.offset + 1 + interior.trimEnd().length;
  let member = `${key === undefined ? '' : `${JSON.stringify(key)}:`}${JSON.stringify(value)}`;
  if (spansLines(text, container)) {
    const outer = indentAt(text, container.offset);
    const indent = last ? indentAt(text, last.offset) : outer + indentUnitOf(text);
    const closing = interior.includes('\n') ? '' : lineEndOf(text) + outer;
    const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
    member = `${lineEndOf(text)}${indent}${label}${layOut(text, value, indent)}${closing}`;
  }
  const added = splice(text, at, at, member);
  return last ? splice(added, endOf(last), endOf(last), ',') : added;
}

export function replace(text: string, path: JsonPath, value: unknown): string {
  const node = nodeAt(text, path) as Node;
  const json = spansLines(text, node) ? layOut(text, value, indentAt(text, node.offset)) : JSON.stringify(value);
  return splice(text, node.offset, endOf(node), json);
}

function commaAfter(text: string, node: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return scanner.getTokenOffset();
}

/** Takes out one member, with its comma and the space before it. Comments stay. */
export function remove(text: string, path: JsonPath): string {
  const value = nodeAt(text, path) as Node;
  const member = value.parent?.type === 'property' ? value.parent : value;
  const siblings = member.parent?.children ?? [];
  const beforeComma = siblings.at(-1) === member ? siblings.at(-2) : member;
  const comma = beforeComma && commaAfter(text, beforeComma);
  const cutFrom = (start: number): string => {
    if (comma === undefined) return splice(text, start, endOf(member));
    return comma < start
      ? splice(splice(text, start, endOf(member)), comma, comma + 1)
      : splice(splice(text, comma, comma + 1), start, endOf(member));
  };
  const [tight, loose] = [cutFrom(text.slice(0, member.offset).trimEnd().length), cutFrom(member.offset)];
  // The line break before the member may be all that ends a comment.
  const isSound = !syntaxFault(tight) && JSON.stringify(valueAt(tight, [])) === JSON.stringify(valueAt(loose, []));
  return isSound ? tight : loose;
}
