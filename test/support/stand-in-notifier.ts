import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configSchema } from '../../src/store/config/schema.ts';
import { tempFolder } from './sandbox.ts';

/** A notifier that writes each call's arguments to a file. */
export function standInNotifier(name = 'notifier') {
  const folder = tempFolder();
  const path = join(folder, name);
  const log = join(folder, 'calls');
  writeFileSync(path, `#!/bin/sh\nprintf '%s\\1' "$(printf '%s\\2' "$@")" >> '${log}'\n`, { mode: 0o755 });
  const read = () => (existsSync(log) ? readFileSync(log, 'utf8') : '').split('\x01').slice(0, -1);
  const calls = () => read().map((call) => call.split('\x02').slice(0, -1));
  const config = configSchema.parse({ notify: { command: [path] } });
  return { folder, path, config, calls, titles: () => calls().map(([title]) => title) };
}
