import { join } from 'node:path';
import type { RuleSet } from '../engine/rules/rule.ts';
import { defaultConfig, loadConfig } from '../host/config.ts';
import type { Home } from '../host/home.ts';
import type { Config } from '../model/config/schema.ts';
import { Reloading } from './reloading.ts';
import { ruleSource } from './rule-source.ts';

export interface Settings {
  rules: Reloading<RuleSet>;
  config: Reloading<Config>;
}

export async function openSettings(home: Home): Promise<Settings> {
  return {
    rules: await Reloading.open(ruleSource(home)),
    config: await Reloading.open({
      path: home.config,
      lastGoodPath: join(home.state, 'last-good', 'config.yaml'),
      noun: 'config',
      load: (config) => loadConfig({ ...home, config }),
      fallback: defaultConfig,
    }),
  };
}

export const noticesOf = ({ rules, config }: Settings): string[] =>
  [rules.notice, config.notice].filter((notice) => notice !== undefined);
