// Reads a config.yaml that has a fault. What is still YAML is salvaged, each faulty setting is repaired from the last
// good copy, and all the others apply.
import { messageOf } from '../../core/errors.ts';
import { sameWord } from '../../core/spelling.ts';
import type { Home } from '../home.ts';
import type { YamlDocument } from '../yaml/document.ts';
import { parseYaml } from '../yaml/parse.ts';
import { readYamlText } from '../yaml/read.ts';
import { type ConfigReading, interpret } from './interpret.ts';
import { missingPaths, valueAt, withValueAt } from './key-paths.ts';
import { belowHostsEntry, repair } from './repair.ts';
import { salvageConfig } from './salvage.ts';
import { type Config, configSchema } from './schema.ts';

/** What can be read of a file, and why that is not all. A missing file reads as an empty one. */
function openAsFarAsPossible(path: string, splitsHosts = false): { document: YamlDocument; failure?: string } {
  let text = '';
  try {
    text = readYamlText(path) ?? '';
    return { document: parseYaml(text, path) };
  } catch (error) {
    return { document: salvageConfig(text, path, splitsHosts), failure: messageOf(error) };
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

export function recoverConfig(home: Home, hostname: string, lastChosen: unknown): ConfigReading {
  const saved = lastChosen ?? openAsFarAsPossible(home.lastGoodConfig).document.value;
  const { document, failure } = openAsFarAsPossible(home.config, !valueAt(saved, ['hosts']));
  const check = (tree: unknown): Config => interpret(document, tree, hostname);
  // The copy may come from a version with other settings.
  const last = repair(saved, [], undefined, check).tree;

  const { tree, faults } = repair(document.value, document.flaws, last, check);
  // A setting that seems to be gone may stand in the part that could not be read.
  const gone = failure ? missingPaths(last, tree) : [];
  const completed = gone.reduce((result, path) => withValueAt(result, path, valueAt(last, path)), tree);
  const chosen = repair(completed, [], last, check).tree ?? {};

  const sections = faults.map(({ path }) =>
    sameWord(String(belowHostsEntry(path)[0]), Object.keys(configSchema.shape)),
  );
  const areBoundsInDoubt = failure || sections.some((section) => section === undefined || section === 'continuity');
  return {
    config: areBoundsInDoubt ? withoutDefaultBounds(check(chosen), chosen) : check(chosen),
    faults: [...(failure ? [failure] : []), ...faults.map(messageOf)],
    chosen,
  };
}
