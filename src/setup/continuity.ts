// `install --continuity`: switches continuity on in the user's config.yaml.
import { isMap, isScalar, type Pair, parseDocument, type YAMLMap } from 'yaml';
import { badInput } from '../core/errors.ts';
import { sameWord } from '../core/spelling.ts';
import { readConfig } from '../store/config/load.ts';
import type { Home } from '../store/home.ts';
import type { Change } from './plan.ts';
import { lineEndOf, splice } from './settings/json-text.ts';
import { assertWritable, readUserText, replaceUserText } from './user-files.ts';

const pairOf = (map: YAMLMap, name: string): Pair | undefined =>
  map.items.find(({ key }) => isScalar(key) && sameWord(String(key.value), [name]));

/** Splices the text, since printing the document again would change its layout. */
export function withContinuityOn(text: string): string {
  const lineEnd = lineEndOf(text);

  function setIn(node: unknown, keys: string[]): string {
    const [key, ...deeper] = keys;
    const inline = (path: string[]): string => path.reduceRight((value, name) => `{ ${name}: ${value} }`, 'true');
    const [start = 0, end = 0] = (node as { range?: number[] }).range ?? [];
    if (!key || !isMap(node))
      return splice(
        text,
        start,
        end,
        `${text[start - 1] === ':' ? ' ' : ''}${inline(keys)}${text[end] === '#' ? ' ' : ''}`,
      );
    const pair = pairOf(node, key);
    if (pair?.value) return setIn(pair.value, deeper);
    const member = `${key}: ${inline(deeper)}`;
    if (node.flow) return splice(text, start + 1, start + 1, ` ${member}${node.items.length > 0 ? ',' : ' '}`);
    const indent = /[ ]*$/.exec(text.slice(0, start))?.[0] ?? '';
    return splice(text, end, end, `${text[end - 1] === '\n' ? '' : lineEnd}${indent}${member}${lineEnd}`);
  }

  const { contents } = parseDocument(text);
  if (isMap(contents)) return setIn(contents, ['continuity', 'enabled']);
  return `${text}${/[^\n\uFEFF]$/.test(text) ? lineEnd : ''}continuity: { enabled: true }${lineEnd}`;
}

export async function planContinuity(home: Home): Promise<Change[]> {
  const { config, faults } = await readConfig(home);
  if (faults[0]) throw badInput(faults[0]);
  if (config.continuity.enabled) return [];
  const before = readUserText(home.config);
  const after = withContinuityOn(before ?? '');
  if (after === before) return [];
  assertWritable(home.config);
  const summary = `switch continuity on in ${home.config}; it stores conversation text`;
  return [{ summary, apply: () => replaceUserText(home.config, before, after) }];
}
