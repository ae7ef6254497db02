// `sessions` without `close`, so that its own bundle holds nothing that ends a session.

import type { Command } from 'commander';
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

async function list({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions } = await listSessions(home).catch((error: unknown) => {
    if (json && error instanceof UserError) console.log(unseenJson(error.message, Date.now()));
    throw error;
  });
  const config = await loadConfig(home);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, config.sessions, now);
  console.log(await (json ? listingJson : listingText)(sessions, advice, now));
  if (!json) for (const line of leftoversLine(withLeftovers(home, readOwnVerdict(home)))) console.log(`\n${line}`);
}

export function defineListing(command: Command): void {
  command.option('--json', 'for scripts').action(list);
}
