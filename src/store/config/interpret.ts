// From config.yaml as it was typed to the settings of one machine.
import fileShape from '../../../schemas/config.schema.json' with { type: 'json' };
import { isMapping, type YamlDocument } from '../yaml/document.ts';
import { type Shape, tidy } from '../yaml/tidy.ts';
import { validate } from '../yaml/validate.ts';
import { type Config, configSchema } from './schema.ts';

// The shipped JSON Schema, and not `shapeOf(configSchema)`, which would add about 8 ms of CPU to a hook call.
const { hosts: _hosts, ...sections } = fileShape.properties;
const HOSTS: Shape = { type: 'object', additionalProperties: { type: 'object', properties: sections } };
const FILE: Shape = { type: 'object', properties: { ...sections, hosts: HOSTS } };

/**
 * `studio` also matches `studio.local`, since a Mac's domain changes with its network. Only `*` and `?` are special,
 * where a glob library would also give a meaning to brackets, braces and a leading `!`.
 */
function matchesHostname(glob: string, hostname: string): boolean {
  const source = glob
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  const pattern = new RegExp(`^${source}$`, 'i');
  return pattern.test(hostname) || pattern.test(hostname.replace(/\..*/, ''));
}

/** Mappings merge key by key. Anything else, a list included, is replaced. */
function merge(base: unknown, override: unknown): unknown {
  if (!isMapping(base) || !isMapping(override)) return override;
  const merged = Object.entries(override).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** `tree` is the document's value, or a mended copy of it. Throws its first fault, at its place in `document`. */
export function interpret(document: YamlDocument, tree: unknown, hostname: string): Config {
  const file = tidy(document, tree, FILE);
  if (!isMapping(file)) return validate(document, file, configSchema);

  const { hosts = {}, ...base } = file;
  const common = validate(document, base, configSchema);
  if (!isMapping(hosts)) throw document.errorAt(['hosts'], 'use one "NAME-GLOB": entry for each kind of host');
  // Every entry is checked, so that a file shared between machines fails on the one where it is edited.
  const entries = Object.entries(hosts).map(([glob, entry]) => ({
    glob,
    config: validate(document, merge(base, entry), configSchema, ['hosts', glob]),
  }));
  return entries.find(({ glob }) => matchesHostname(glob, hostname))?.config ?? common;
}

export interface ConfigReading {
  config: Config;
  /** Each names the file, the place and the cause, and quotes no secret. */
  faults: string[];
  /** The settings in force, as typed and for every machine. `undefined` without a file. */
  chosen?: unknown;
}
