import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { messageOf } from '../../core/errors.ts';
import { sameWord } from '../../core/spelling.ts';
import { tryReadText, writeAtomically } from '../files.ts';
import type { Home } from '../home.ts';
import type { YamlDocument } from '../yaml/document.ts';
import { readYamlText } from '../yaml/read.ts';
import { isMapping, type Mapping, tidy } from '../yaml/tidy.ts';
import { missingPaths, valueAt, withValueAt } from '../yaml/tree.ts';
import { validate } from '../yaml/validate.ts';
import { repair, withinHost } from './repair.ts';
import { type Config, configFileSchema, configSchema } from './schema.ts';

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

/** This host's policy. Throws the first fault of `tree`, at its place in `document`. */
function interpret(document: YamlDocument, tree: unknown, host: string): Config {
  const file = tidy(document, tree, configFileSchema);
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

export interface ConfigReading {
  config: Config;
  /** Each names the file, the place and the cause, and quotes no secret. */
  faults: string[];
  /** The settings in force, as typed and for every host. `undefined` without a file. */
  chosen?: unknown;
}

/** What can be read of a file, and why that is not all. */
async function openAsFarAsPossible(
  path: string,
  splitsHosts = false,
): Promise<{ document: YamlDocument; failure?: string } | undefined> {
  let text: string | undefined = '';
  try {
    text = readYamlText(path);
    return text === undefined ? undefined : { document: (await import('../yaml/document.ts')).parseYaml(text, path) };
  } catch (error) {
    const { salvageConfig } = await import('./salvage.ts');
    return { document: salvageConfig(text ?? '', path, splitsHosts), failure: messageOf(error) };
  }
}

/** The default bounds may be tighter than those that the person meant, and would delete saved threads. */
function withoutDefaultBounds(config: Config, chosen: unknown): Config {
  const continuity = { ...config.continuity };
  for (const bound of ['keepFor', 'maxSize'] as const) {
    if (!valueAt(chosen, ['continuity', bound])) continuity[bound] = Number.MAX_SAFE_INTEGER;
  }
  return { ...config, continuity };
}

/** Never throws, and writes nothing. `lastChosen` stands in for the saved copy. */
export async function readConfig(home: Home, host = hostname(), lastChosen?: unknown): Promise<ConfigReading> {
  const saved = lastChosen ?? (await openAsFarAsPossible(home.lastGoodConfig))?.document.value;
  const opened = await openAsFarAsPossible(home.config, !valueAt(saved, ['hosts']));
  if (!opened) return { config: defaultConfig(), faults: [] };
  const { document, failure } = opened;
  const check = (tree: unknown): Config => interpret(document, tree, host);
  const last = repair(saved, [], undefined, check).tree;

  const { tree, faults } = repair(document.value, document.flaws, last, check);
  // What could not be read may hold any setting that seems to be gone.
  const gone = failure ? missingPaths(last, tree) : [];
  const completed = gone.reduce((result, path) => withValueAt(result, path, valueAt(last, path)), tree);
  const chosen = repair(completed, [], last, check).tree ?? {};

  const sections = faults.map(({ path }) => sameWord(String(withinHost(path)[0]), Object.keys(configSchema.shape)));
  const areBoundsInDoubt = failure || sections.some((section) => section === undefined || section === 'continuity');
  return {
    config: areBoundsInDoubt ? withoutDefaultBounds(check(chosen), chosen) : check(chosen),
    faults: [...(failure ? [failure] : []), ...faults.map(messageOf)],
    chosen,
  };
}

/** Saves what is in force, for when the file next has a fault. Returns whether the disk took it. */
export function rememberConfig(home: Home, { chosen }: ConfigReading): boolean {
  const [path, text] = [home.lastGoodConfig, JSON.stringify(chosen)];
  try {
    if (chosen === undefined) rmSync(path, { force: true });
    else if (tryReadText(path) !== text) writeAtomically(path, text);
    return true;
  } catch {
    return false;
  }
}

/** A sentence for each fault, with what follows from it. */
export const noticesOn = ({ faults }: ConfigReading): string[] =>
  faults.map((fault) => `${fault.replace(/(?<!\?)$/, '.')} Keeping the last good config for that part.`);

/** For a command that is about to act on the config. Faults go to standard error. */
export async function loadConfigReading(home: Home): Promise<ConfigReading> {
  const reading = await readConfig(home);
  rememberConfig(home, reading);
  for (const notice of noticesOn(reading)) console.error(`mac-pressure: ${notice}`);
  return reading;
}

export const loadConfig = async (home: Home): Promise<Config> => (await loadConfigReading(home)).config;
