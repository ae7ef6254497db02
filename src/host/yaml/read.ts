import type * as z from 'zod/mini';
import { badInput } from '../../model/errors.ts';
import { MiB } from '../../model/units.ts';
import { decodeText, readUserFile } from '../user-file.ts';
import type { YamlDocument } from './document.ts';
import { tidy } from './tidy.ts';
import { validate } from './validate.ts';

export const MAX_YAML_BYTES = MiB;

/** `undefined` when there is no such file, and the YAML library is then never loaded. */
export async function openYaml(path: string): Promise<YamlDocument | undefined> {
  const bytes = readUserFile(path, MAX_YAML_BYTES);
  return bytes && (await import('./document.ts')).parseYaml(decodeText(bytes), path);
}

/** Reads a file that a person typed. Throws bad input that names the file, the line and the cause. */
export async function readYamlFile<T>(path: string, schema: z.core.$ZodType<T>): Promise<T> {
  const document = await openYaml(path);
  if (!document) throw badInput(`${path}: there is no such file`);
  return validate(document, tidy(document, document.value, schema), schema);
}
