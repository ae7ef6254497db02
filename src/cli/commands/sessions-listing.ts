// `sessions` without `close`, so that its own bundle holds nothing that ends a session.

import { UserError } from '../../core/errors.ts';
import { readMachineRoom } from '../../probe/machine-room.ts';
import { adviceOn } from '../../sessions/advice.ts';
import { listSessions } from '../../sessions/list.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { withLeftovers } from '../../store/light/leftovers-file.ts';
import { readOwnVerdict } from '../../store/light/read-verdict.ts';
import { leftoversLine } from '../views/leftovers-line.ts';
import { listingJson, listingText, unseenJson } from '../views/sessions.ts';
import { printAtOnce } from '../views/terminal.ts';

export async function printSessions({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions } = await listSessions(home).catch((error: unknown) => {
    if (json && error instanceof UserError) printAtOnce(unseenJson(error.message, Date.now()));
    throw error;
  });
  const config = await loadConfig(home);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, config.sessions, now);
  if (json) return printAtOnce(listingJson(sessions, advice, now));
  const leftovers = leftoversLine(withLeftovers(home, readOwnVerdict(home)));
  printAtOnce([await listingText(sessions, advice, now), ...leftovers].join('\n\n'));
}
