import { join } from 'node:path';
import { shellWord } from '../../core/safe-text.ts';
import { formatRules } from '../../rules/parser/format.ts';
import type { RuleSet } from '../../rules/parser/rule.ts';
import type { Home } from '../../store/home.ts';
import { installedPath } from '../../store/installation.ts';

export interface DropInFile {
  /** Inside that Netdata's configuration folder. */
  path: string;
  content: string;
  mode: number;
}

const NOTE = '# Written by mac-pressure install, which also rewrites it.';

/** What makes another Netdata collect our charts and evaluate these rules. It gives a plugin neither our PATH nor HOME. */
export function dropInFiles(home: Home, rules: RuleSet, node = process.execPath, root = installedPath()): DropInFile[] {
  const plugin = [
    '#!/bin/sh',
    NOTE,
    `export MAC_PRESSURE_HOME=${shellWord(home.root)}`,
    `[ -x ${shellWord(node)} ] && export MAC_PRESSURE_NODE=${shellWord(node)}`,
    `exec /bin/sh ${shellWord(join(root, 'netdata/mac_pressure.plugin'))}`,
    '',
  ];
  return [
    { path: 'custom-plugins.d/mac_pressure.plugin', content: plugin.join('\n'), mode: 0o755 },
    { path: 'health.d/mac_pressure.conf', content: `${NOTE}\n\n${formatRules(rules, 'os')}`, mode: 0o644 },
  ];
}
