// The rules and the config in force. While a file is broken, its last good state stays in force, even across a restart.
import { readFileSync, renameSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../core/errors.ts';
import { stampOf } from '../rules/parser/format.ts';
import { isRuleFile, loadOverShipped, ruleSetInForce } from '../rules/parser/load.ts';
import type { Rule } from '../rules/parser/rule.ts';
import { defaultConfig, noticesOn, readConfig, rememberConfig } from '../store/config/load.ts';
import type { Config } from '../store/config/schema.ts';
import { tryList, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';

/** Every notice goes into each verdict. `doctor` lists them all. */
const MAX_CONFIG_NOTICES = 3;

/** Goes through a draft, so that a full disk or a save in the middle of the copying leaves the older copy. */
function keepLastGoodRules({ rules, lastGoodRules }: Home): void {
  const draft = `${lastGoodRules}.draft`;
  const names = tryList(rules).filter(isRuleFile);
  try {
    rmSync(draft, { recursive: true, force: true });
    for (const name of names) writeAtomically(join(draft, name), readFileSync(join(rules, name)));
    if (names.length > 0) loadOverShipped(draft);
    rmSync(lastGoodRules, { recursive: true, force: true });
    if (names.length > 0) renameSync(draft, lastGoodRules);
  } catch {
    // The copy only matters to a restart while the rules are broken.
  }
}

const differ = (a: unknown, b: unknown): boolean => JSON.stringify(a) !== JSON.stringify(b);

export class Settings {
  rules: Rule[];
  rulesStamp: string;
  config: Config = defaultConfig();
  private ruleNotices: string[] = [];
  private configNotices: string[] = [];
  /** The last good config, for as long as the disk takes no copy of it. */
  private unsavedConfig: unknown;

  constructor(private readonly home: Home) {
    this.rules = ruleSetInForce(home).rules;
    this.rulesStamp = stampOf(this.rules);
  }

  /** Returns whether the rules in force changed. */
  reloadRules(): boolean {
    const before = this.rules;
    try {
      const rules = loadOverShipped(this.home.rules);
      if (differ(rules, before)) this.rules = rules;
      this.rulesStamp = stampOf(rules);
      this.ruleNotices = [];
      keepLastGoodRules(this.home);
    } catch (error) {
      this.ruleNotices = [`${messageOf(error).replace(/\.$/, '')}. Keeping the last good rules.`];
    }
    return this.rules !== before;
  }

  /** Returns whether the config in force changed. */
  async reloadConfig(): Promise<boolean> {
    const before = this.config;
    const reading = await readConfig(this.home, hostname(), this.unsavedConfig);
    this.unsavedConfig = rememberConfig(this.home, reading) ? undefined : reading.chosen;
    this.config = reading.config;
    this.configNotices = noticesOn(reading).slice(0, MAX_CONFIG_NOTICES);
    return differ(this.config, before);
  }

  /** Each names a broken file and its line. */
  notices(): string[] {
    return [...this.ruleNotices, ...this.configNotices];
  }
}
