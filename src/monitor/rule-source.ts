import { loadRules } from '../rules/parser/load.ts';
import type { RuleSet } from '../rules/parser/rule.ts';
import type { Home } from '../store/home.ts';
import { installedPath } from '../store/installation.ts';
import type { Source } from './reloading.ts';

/** The shipped rules, with the user's laid over them. */
export function ruleSource(home: Home): { load(path: string): RuleSet } & Source<RuleSet> {
  const shipped = installedPath('health.d');
  return {
    path: home.rules,
    lastGoodPath: home.lastGoodRules,
    noun: 'rules',
    load: (folder) => loadRules([shipped, folder]),
    fallback: () => loadRules([shipped]),
  };
}

/** For commands beside the monitor: the same choice as it makes, without writing anything. */
export function rulesInForce(home: Home): RuleSet {
  const { path, lastGoodPath, load, fallback } = ruleSource(home);
  for (const folder of [path, lastGoodPath]) {
    try {
      return load(folder);
    } catch {
      // The monitor names the broken file.
    }
  }
  return fallback();
}
