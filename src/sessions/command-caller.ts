// Which session, if any, runs one of our commands, and whether a person attends it.
import type { Caller } from '../core/session.ts';
import type { Home } from '../store/home.ts';
import { findOwnClient, type OwnClient, sessionOf } from './caller.ts';
import { conductOf, isHeadless, statedConduct } from './conduct.ts';
import { type Scan, scanProcesses } from './one-off-scan.ts';
import { markedClients, marksOf, threadOfTranscript } from './ownership/marks.ts';

/** A hook is told the transcript, and a command has to look for it. */
function findTranscript(scan: Scan | undefined, own: OwnClient, thread: string | undefined): string | undefined {
  const { transcript, hostedTranscripts } = scan?.details.find(({ pid }) => pid === own.pid) ?? {};
  return transcript ?? hostedTranscripts?.find((path) => threadOfTranscript(own.client, path) === thread);
}

/** A client's marks outlast the ancestry, as after `nohup` or in a sandbox. */
export const isAgentCaller = (env = process.env, own = findOwnClient()): boolean =>
  !!own || markedClients(marksOf({ variables: env })).length > 0 || statedConduct(env) === 'autonomous';

/** Who runs this command. `scan` is for a command that needs one itself. */
export async function findCaller(
  home: Home,
  env = process.env,
  own = findOwnClient(),
  scan = () => scanProcesses(home).catch(() => undefined),
): Promise<Caller> {
  const marks = marksOf({ variables: env });
  const thread = own && marks.tokens[own.client];
  // Finding the transcript costs a scan, which a stated conduct spares.
  const transcript = own && !statedConduct(env, own.client) ? findTranscript(await scan(), own, thread) : undefined;
  const conduct = conductOf(env, own?.client, own && (() => isHeadless(own.client, own.pid, transcript)));
  return { isAgent: isAgentCaller(env, own), conduct, session: sessionOf(own, thread) };
}
