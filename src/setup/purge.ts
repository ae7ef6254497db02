import { existsSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Home } from '../host/home.ts';
import { runningMonitor } from '../host/monitor-lock.ts';
import { refusal } from '../model/errors.ts';
import type { Change } from './change.ts';
import { userFolder } from './programs.ts';

/** All that we keep at the top of the home. */
const OUR_ENTRY =
  /^(batches|bin|config\.yaml|health\.d|history|links|logs|netdata|off|published|receipts|salt|services|silences\.json|state|supervise|threads|\.DS_Store)$/;
/** Names such as `logs` prove nothing, but only we make these. */
const PROOFS = ['bin/mac-pressure-hook', 'published/verdict.json', 'state/monitor.lock'];

/** MAC_PRESSURE_HOME can name any folder, so its word is not enough. */
function whyNotOurs(folder: string): string | undefined {
  if (join(realpathSync(userFolder()), sep).startsWith(join(folder, sep))) return 'it holds your home folder';
  if (basename(folder) === '.mac-pressure') return undefined;
  const entries = readdirSync(folder);
  const stranger = entries.find((entry) => !OUR_ENTRY.test(entry));
  if (stranger) return `it holds ${stranger}, which is not ours`;
  const isProven = entries.length === 0 || PROOFS.some((proof) => existsSync(join(folder, proof)));
  return isProven ? undefined : 'nothing in it shows that it is ours';
}

export function planPurge(home: Home): Change[] {
  if (!existsSync(home.root)) return [];
  const folder = realpathSync(home.root);
  const doubt = whyNotOurs(folder);
  if (doubt) throw refusal(`--purge will not delete ${folder}: ${doubt}. Nothing was changed. Run it without --purge.`);
  const apply = (): void => {
    const monitor = runningMonitor(home);
    if (monitor) throw refusal(`a monitor still runs, PID ${monitor.pid}, so the data was kept. Stop it, then purge.`);
    for (const path of [folder, home.root]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  return [{ summary: `delete ${folder}, with your config, rules, history and saved threads`, apply }];
}
