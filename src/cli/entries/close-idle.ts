// The entry of dist/close-idle.cjs, which the monitor starts for `protect.closeIdleAfter`. It acts for the person, so it
// reads their choices and the light itself, and takes none from whoever starts it.
import { existsSync } from 'node:fs';
import { EXIT } from '../../core/errors.ts';
import { isMemoryFull } from '../../core/heavy-work.ts';
import { closeIdlest } from '../../protect/idle/close-idlest.ts';
import { createTeller } from '../../protect/tell.ts';
import { realCloseContext } from '../../sessions/close/close-many.ts';
import { pruneThreads } from '../../sessions/continuity/store.ts';
import { readConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';
import { readSuperviseStatus } from '../../supervise/status.ts';

async function closeOne(isDry: boolean): Promise<boolean> {
  const home = findHome();
  const { config } = await readConfig(home);
  const idleMs = config.protect.closeIdleAfter;
  if (idleMs === undefined) return false;
  const context = await realCloseContext(home, config, { isAgent: false, conduct: 'interactive' });
  const deed = await closeIdlest(context, {
    idleMs,
    isDry,
    supervised: readSuperviseStatus(home, []).units.flatMap(({ pid }) => pid ?? []),
    isStillWanted: () => (isDry || existsSync(home.protectOn)) && isMemoryFull(readVerdict(home.verdict)),
  });
  if (!deed) return false;
  createTeller(home, () => config)(deed);
  if (!isDry) pruneThreads(home, config.continuity, Date.now());
  return true;
}

void closeOne(process.argv.includes('--dry-run')).then((isDone) => {
  process.exitCode = isDone ? 0 : EXIT.refused;
});
