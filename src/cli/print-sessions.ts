import { adviceOn } from '../agents/sessions/advice.ts';
import { listSessions } from '../agents/sessions/list.ts';
import { listingJson, listingText } from '../agents/sessions/view.ts';
import { findHome } from '../host/home.ts';
import { loadPolicy } from '../host/policy.ts';
import { readMachineRoom } from '../probe/machine-room.ts';

export async function printSessions({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const [policy, sessions] = await Promise.all([loadPolicy(home), listSessions(home)]);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, policy.sessions, now);
  console.log((json ? listingJson : listingText)(sessions, advice, now));
}
