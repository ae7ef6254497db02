import { hostname } from 'node:os';
import { type Config, configFileSchema, configSchema } from '../model/config/schema.ts';
import type { Home } from './home.ts';
import { openYaml } from './yaml/read.ts';
import { isMapping, type Mapping, tidy } from './yaml/tidy.ts';
import { validate } from './yaml/validate.ts';

export const defaultConfig = (): Config => configSchema.parse({});

/** `studio` also matches `studio.local`, since a Mac's domain changes with its network. */
function matchesHost(glob: string, host: string): boolean {
  const source = glob
    .replace(/[\\^$.+()[\]{}|]/g, '\\$&')
    .replaceAll('?', '.')
    .replace(/\*+/g, '.*');
  const pattern = new RegExp(`^${source}$`, 'i');
  return pattern.test(host) || pattern.test(host.replace(/\..*/, ''));
}

/** Mappings merge key by key. Anything else, a list included, is replaced. */
function merge(base: unknown, override: unknown): unknown {
  if (!isMapping(base) || !isMapping(override)) return override;
  const merged = Object.entries(override).map(([key, value]) => [key, merge(base[key], value)]);
  return { ...base, ...Object.fromEntries(merged) };
}

/** This host's policy. Throws bad input that names the file, the place and the cause. */
export async function loadConfig(home: Home, host = hostname()): Promise<Config> {
  const document = await openYaml(home.config);
  if (!document) return defaultConfig();
  const file = tidy(document, document.value, configFileSchema);
  if (!isMapping(file)) return validate(document, file, configSchema);

  const { hosts = {}, ...base } = file as Mapping;
  const common = validate(document, base, configSchema);
  if (!isMapping(hosts)) throw document.errorAt(['hosts'], 'use one "NAME-GLOB": entry for each kind of host');
  // Every entry is checked, so that a file shared between machines fails on the one where it is edited.
  const entries = Object.entries(hosts).map(([glob, entry]) => ({
    glob,
    config: validate(document, merge(base, entry), configSchema, ['hosts', glob]),
  }));
  return entries.find(({ glob }) => matchesHost(glob, host))?.config ?? common;
}

/** For callers that must go on: a broken file gives the defaults. `doctor` and the monitor report the fault. */
export function loadConfigOrDefault(home: Home): Promise<Config> {
  return loadConfig(home).catch(defaultConfig);
}
