import { MiB } from '../../model/units.ts';
import { decodeText, readUserFile } from '../user-file.ts';
import type { YamlDocument } from './document.ts';

const MAX_YAML_BYTES = MiB;

/** `undefined` when there is no such file, and the YAML library is then never loaded. */
export async function openYaml(path: string): Promise<YamlDocument | undefined> {
  const bytes = readUserFile(path, MAX_YAML_BYTES);
  return bytes && (await import('./document.ts')).parseYaml(decodeText(bytes), path);
}
