import { UserError } from '../core/errors.ts';
import { readMachineRoom } from '../probe/machine-room.ts';
import { adviceOn } from '../sessions/advice.ts';
import { listSessions } from '../sessions/list.ts';
import { loadConfig } from '../store/config/load.ts';
import { findHome } from '../store/home.ts';
import { listingJson, listingText, unseenJson } from './views/sessions.ts';

export async function printSessions({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions } = await listSessions(home).catch((error: unknown) => {
    if (json && error instanceof UserError) console.log(unseenJson(error.message, Date.now()));
    throw error;
  });
  const config = await loadConfig(home);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, config.sessions, now);
  console.log((json ? listingJson : listingText)(sessions, advice, now));
}
