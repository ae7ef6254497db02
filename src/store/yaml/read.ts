import { MiB } from '../../core/units.ts';
import { decodeText, readUserFile } from '../files.ts';
import type { YamlDocument } from './document.ts';

const MAX_YAML_BYTES = MiB;

/** With LF line ends. `undefined` when there is no such file. */
export function readYamlText(path: string): string | undefined {
  const bytes = readUserFile(path, MAX_YAML_BYTES);
  return bytes && decodeText(bytes).replace(/\r\n?/g, '\n');
}

/** Throws the first flaw. `undefined` when there is no such file, and the YAML library is then never loaded. */
export async function openYaml(path: string): Promise<YamlDocument | undefined> {
  const text = readYamlText(path);
  if (text === undefined) return undefined;
  const document = (await import('./parse.ts')).parseYaml(text, path);
  if (document.flaws[0]) throw document.flaws[0];
  return document;
}
