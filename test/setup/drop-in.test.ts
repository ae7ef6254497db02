import { expect, test } from 'vitest';
import { dropInFiles } from '../../src/setup/drop-in.ts';
import { homeAt } from '../../src/store/home.ts';
import { RAM_RULE, rulesOf } from '../support/netdata.ts';

test('another Netdata gets a plugin that knows our home and Node, and the rules, in files that it may read', () => {
  const rules = rulesOf(`${RAM_RULE}os: linux\n`);
  const folders = { pluginFolder: '/plugins', rulesFolder: '/rules' };
  const [plugin, health, ...others] = dropInFiles(homeAt('/my home'), folders, rules);
  const note = '# Written by mac-pressure install, which also rewrites it.';
  expect([{ ...plugin, content: plugin.content.split('\n') }, others]).toEqual([
    {
      path: '/plugins/mac_pressure.plugin',
      mode: 0o755,
      content: [
        '#!/bin/sh',
        note,
        "export MAC_PRESSURE_HOME='/my home'",
        "[ -x '/my home/links/node' ] && export MAC_PRESSURE_NODE='/my home/links/node'",
        "exec /bin/sh '/my home/links/installation/netdata/mac_pressure.plugin'",
        '',
      ],
    },
    [],
  ]);
  expect(health).toMatchObject({ path: '/rules/mac_pressure.conf', mode: 0o644 });
  for (const part of [`${note}\n\n`, 'os: linux\n', 'warn: $this > 85']) expect(health.content).toContain(part);
});
