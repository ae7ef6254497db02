import { adviceOn } from '../agents/sessions/advice.ts';
import { listSessions } from '../agents/sessions/list.ts';
import { listingJson, listingText, unseenJson } from '../agents/sessions/view.ts';
import { findHome } from '../host/home.ts';
import { loadPolicy } from '../host/policy.ts';
import { UserError } from '../model/errors.ts';
import { readMachineRoom } from '../probe/machine-room.ts';

export async function printSessions({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions } = await listSessions(home).catch((error: unknown) => {
    if (json && error instanceof UserError) console.log(unseenJson(error.message, Date.now()));
    throw error;
  });
  const policy = await loadPolicy(home);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, policy.sessions, now);
  console.log((json ? listingJson : listingText)(sessions, advice, now));
}
