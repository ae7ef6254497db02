import { hostname } from 'node:os';
import type { RuleSet } from '../rules/parser/rule.ts';
import { defaultConfig, noticesOn, readConfig, rememberConfig } from '../store/config/load.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { Reloading, stampOf } from './reloading.ts';
import { ruleSource } from './rule-source.ts';

/** Every notice goes into each verdict. `doctor` lists them all. */
const MAX_CONFIG_NOTICES = 3;

/** The config in force, which follows its file. */
class WatchedConfig {
  value: Config = defaultConfig();
  notices: string[] = [];
  private readonly home: Home;
  private stamp: string | undefined;
  /** What was last chosen, while the disk takes no copy of it. */
  private unsaved: unknown;

  constructor(home: Home) {
    this.home = home;
  }

  /** Returns whether the value changed. */
  async refresh(): Promise<boolean> {
    const stamp = stampOf(this.home.config);
    if (stamp === this.stamp) return false;
    this.stamp = stamp;
    const reading = await readConfig(this.home, hostname(), this.unsaved);
    this.unsaved = rememberConfig(this.home, reading) ? undefined : reading.chosen;
    const isChanged = JSON.stringify(reading.config) !== JSON.stringify(this.value);
    this.value = reading.config;
    this.notices = noticesOn(reading).slice(0, MAX_CONFIG_NOTICES);
    return isChanged;
  }
}

export interface Settings {
  rules: Reloading<RuleSet>;
  config: WatchedConfig;
}

export async function openSettings(home: Home): Promise<Settings> {
  const config = new WatchedConfig(home);
  await config.refresh();
  return { rules: await Reloading.open(ruleSource(home)), config };
}

export const noticesOf = ({ rules, config }: Settings): string[] =>
  [rules.notice, ...config.notices].filter((notice) => notice !== undefined);
