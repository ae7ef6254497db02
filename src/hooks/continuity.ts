// The hook behind continuity, which carries a conversation over from one session to the next.

import type { HookEvent } from '../clients/hooks.ts';
import { CLIENTS, type ClientId } from '../clients/index.ts';
import { formatBytes, formatDuration, MiB } from '../core/units.ts';
import { lifeOf } from '../process/identity.ts';
import { processTable } from '../process/table.ts';
import { memoryOf, ProcessTree } from '../process/tree.ts';
import { modeIn } from '../sessions/conduct.ts';
import { lastThreadOf, pickUp, settleHandover } from '../sessions/continuity/pick-up.ts';
import { recordOf } from '../sessions/continuity/record.ts';
import {
  awaitsHandover,
  emptyThread,
  hasHandovers,
  pruneThreads,
  readThread,
  readThreads,
  writeThread,
} from '../sessions/continuity/store.ts';
import { endingWith, isEmpty, refreshed, type Thread } from '../sessions/continuity/thread.ts';
import { summaryFrom } from '../sessions/conversation.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { appendJsonLine } from '../store/log-file.ts';
import type { HookCall, LoadConfig } from './call.ts';
import type { HookReply } from './output.ts';

/** Counts towards the 50 MB that all of the history may take. */
export const MAX_SESSION_LOG_BYTES = MiB;
const MAX_ID_LENGTH = 200;
const MAX_PATH_LENGTH = 4096;

const LOGGED_AS: Partial<Record<HookEvent, string>> = {
  SessionStart: 'start',
  Stop: 'stop',
  PostCompact: 'compact',
  SessionEnd: 'end',
};

/** The supervised agent that this session is. One that the agent starts inherits the name, but is not that agent. */
function agentOf(home: Home, holder: string | undefined): string | undefined {
  const name = process.env.MAC_PRESSURE_AGENT;
  const isAnothers = (other: Thread): boolean =>
    other.agent === name && !!other.holder && other.holder !== holder && lifeOf(other.holder) === 'alive';
  return name && !readThreads(home).some(isAnothers) ? name : undefined;
}

/** The session's thread as it stands. Nothing when the payload does not say which session this is, or where. */
function threadOf(call: HookCall, home: Home): Thread | undefined {
  const { client, sessionId, cwd = '' } = call;
  if (!sessionId || sessionId.length > MAX_ID_LENGTH || cwd.length > MAX_PATH_LENGTH) return undefined;
  const saved = readThread(home, client, sessionId);
  if (!saved && !cwd) return undefined;
  const holder = call.event === 'SessionEnd' ? undefined : call.sessionProcess()?.instanceId;
  return refreshed({
    ...(saved ?? emptyThread(client, sessionId, cwd)),
    savedAt: call.now,
    transcriptPath: call.transcriptPath?.slice(0, MAX_PATH_LENGTH) ?? saved?.transcriptPath,
    holder,
    // A host may report an end a minute late, when the next session may already have the thread.
    takenBy: call.event === 'SessionEnd' ? saved?.takenBy : undefined,
    agent: saved && call.event !== 'SessionStart' ? saved.agent : agentOf(home, holder),
    isLaunched: modeIn(process.env) === 'autonomous' || undefined,
    isCleared: call.reason === 'clear' || undefined,
  });
}

function save(call: HookCall, home: Home, thread: Thread): void {
  const { now, client, compactSummary = '', lastAssistantMessage = '', source, reason } = call;
  const summary = summaryFrom(compactSummary, now) ?? thread.summary;
  writeThread(home, { ...thread, summary, messages: endingWith(thread.messages, lastAssistantMessage, now) });
  const line = { v: 1, at: now, event: LOGGED_AS[call.event], client, sessionId: thread.sessionId };
  const why = (source ?? reason)?.slice(0, 40);
  appendJsonLine(home.sessionLog, { ...line, cwd: call.cwd ?? thread.cwd, why }, MAX_SESSION_LOG_BYTES);
}

async function giveBack(call: HookCall, home: Home, own: Thread, settings: Config['continuity']): Promise<HookReply> {
  if (call.source === 'clear') return {};
  const saved = readThread(home, own.client, own.sessionId);
  if (saved || call.source === 'resume' || call.source === 'compact') {
    const isWanted = settings.enabled || awaitsHandover(home, own);
    if (isWanted) settleHandover(home, own, settings);
    return isWanted && !isEmpty(own)
      ? { context: recordOf({ ...own, savedAt: (saved ?? own).savedAt }, call.now) }
      : {};
  }
  // Editors that run another client's hooks give no source, or `new`. They must not get that client's thread.
  if (call.source !== 'startup') return {};
  if (own.agent && settings.enabled && process.env.MAC_PRESSURE_WANTS_THREAD) {
    const last = lastThreadOf(home, own.agent, own.client);
    return last ? { context: recordOf(last, call.now) } : {};
  }
  const thread = own.isLaunched ? undefined : await pickUp(home, own, call.conduct, settings);
  if (!thread) return {};
  const age = formatDuration(call.now - thread.savedAt);
  const { title, sessions } = CLIENTS[thread.client];
  return {
    context: recordOf(thread, call.now),
    notice: `mac-pressure: picked up this project's ${title} thread from ${age} ago. ${sessions.slashCommands.clear} drops it.`,
  };
}

async function keepThread(call: HookCall, home: Home, settings: Config['continuity']): Promise<HookReply> {
  const isStart = call.event === 'SessionStart';
  if (!settings.enabled && !(isStart && hasHandovers(home))) return {};

  pruneThreads(home, settings, call.now);
  const thread = threadOf(call, home);
  if (!thread) return {};
  const reply = isStart ? await giveBack(call, home, thread, settings) : {};
  try {
    if (settings.enabled) save(call, home, thread);
  } catch (error) {
    // A full disk must not cost the record that is on its way.
    if (!reply.context) throw error;
  }
  return reply;
}

/**
 * For the person who has just cleared the conversation, if the session is large. Its size is a plain sum over its
 * descendants: the scan by which `sessions` knows each owner would take this hook past its target for speed.
 */
export function clearNotice(
  client: ClientId,
  pid: number | undefined,
  largeBytes: number,
  table = processTable,
): string | undefined {
  if (pid === undefined) return undefined;
  const tree = new ProcessTree(table.list());
  const root = tree.get(pid);
  const bytes = memoryOf(tree.withDescendants(root ? [root] : []));
  if (bytes === 0 || bytes < largeBytes) return undefined;
  const { clear, exit } = CLIENTS[client].sessions.slashCommands;
  return `mac-pressure: this session still holds ${formatBytes(bytes)}, counting its background commands. ${clear} frees none of it; only leaving does, which ends those too. Once none is needed, type ${exit} and start a new one.`;
}

/** Saves a session's thread as it goes, and gives one back when a session starts. */
export async function continuityHook(call: HookCall, home: Home, load: LoadConfig): Promise<HookReply> {
  if (!LOGGED_AS[call.event] || call.agentId) return {};
  const config = await load();
  const reply = await keepThread(call, home, config.continuity);
  if (call.event !== 'SessionStart' || call.source !== 'clear') return reply;
  const notice = clearNotice(call.client, call.sessionProcess()?.pid, config.sessions.large);
  return notice ? { notice } : {};
}
