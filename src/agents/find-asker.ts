import { conductOf } from '../host/conduct.ts';
import type { Home } from '../host/home.ts';
import type { Asker } from '../kill/permission.ts';
import { findOwnSession, type OwnSession } from '../probe/own-session.ts';
import { scanProcesses } from '../probe/scan.ts';
import { ADAPTERS } from './clients/table.ts';

/** A hook is told the transcript, and a command has to look for it. */
async function isHeadless(home: Home, session: OwnSession): Promise<boolean> {
  const adapter = ADAPTERS[session.client];
  if (!adapter.isHeadless) return false;
  try {
    const { details } = await scanProcesses(home);
    const transcriptPath = details.find(({ pid }) => pid === session.pid)?.transcript;
    return adapter.isHeadless({ transcriptPath, sessionProcess: () => session });
  } catch {
    return false;
  }
}

/** Who is running this command, judged as that session's hooks would judge it. */
export async function findAsker(home: Home): Promise<Asker> {
  const session = findOwnSession();
  const headless = session !== undefined && (await isHeadless(home, session));
  return { conduct: conductOf(process.env, session?.client, () => headless), sessionPid: session?.pid };
}
