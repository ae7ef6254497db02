import { expect, test } from 'vitest';
import { dropInFiles } from '../../../src/netdata/existing/drop-in.ts';
import { homeAt } from '../../../src/store/home.ts';
import { RAM_RULE, rulesOf } from '../../support/netdata.ts';

test('another Netdata gets a plugin that knows our home and Node, and the rules, in files that it may read', () => {
  const rules = rulesOf(`${RAM_RULE}os: linux\n`);
  const [plugin, health, ...others] = dropInFiles(homeAt('/my home'), rules, '/my node', '/our root');
  const note = '# Written by mac-pressure install, which also rewrites it.';
  expect([{ ...plugin, content: plugin.content.split('\n') }, others]).toEqual([
    {
      path: 'custom-plugins.d/mac_pressure.plugin',
      mode: 0o755,
      content: [
        '#!/bin/sh',
        note,
        "export MAC_PRESSURE_HOME='/my home'",
        "[ -x '/my node' ] && export MAC_PRESSURE_NODE='/my node'",
        "exec /bin/sh '/our root/netdata/mac_pressure.plugin'",
        '',
      ],
    },
    [],
  ]);
  expect(health).toMatchObject({ path: 'health.d/mac_pressure.conf', mode: 0o644 });
  for (const part of [`${note}\n\n`, 'os: linux\n', 'warn: $this > 85']) expect(health.content).toContain(part);
});
