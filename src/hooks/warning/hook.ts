// Decides whether this call brings a warning or an all-clear, and records who has heard which.

import { CLIENTS, clientTitle } from '../../clients/index.ts';
import { weighCommand } from '../../clients/recognise.ts';
import { tryLook } from '../../core/errors.ts';
import { forHeavyWork } from '../../core/heavy-work.ts';
import type { Caller } from '../../core/session.ts';
import { hasLivingOwner, isLit, isMemoryRed, isRecovering, type Verdict } from '../../core/verdict.ts';
import { readProcess } from '../../process/identity.ts';
import { logEvent } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import type { HookCall } from '../call.ts';
import { type HookReply, takesContext } from '../output.ts';
import { isSubagent, type Listener, type ListenerFolder, Listeners, listenerName } from './listeners.ts';
import { meansOf } from './means.ts';
import { type Digest, digestOf, isNews, type Occasion } from './news.ts';
import { quietTools, writeQuietNote } from './quiet-note.ts';
import { allClearText, unknownText, warningText } from './text.ts';

interface Situation {
  call: HookCall;
  home: Home;
  verdict: Verdict;
  folder: ListenerFolder;
  /** The guard has refused this tool call. */
  isRefused: boolean;
}

/** Stands in for the id of a subagent whose client gives none. */
const UNNAMED = 'unmarked';

function occasionOf({ event, tool, command = '' }: HookCall): Occasion | undefined {
  if (event === 'SessionStart' || event === 'UserPromptSubmit' || event === 'SubagentStart') return 'start';
  if (event !== 'PostToolUse' && event !== 'PostToolUseFailure') return undefined;
  return tool === 'spawn' || weighCommand(command) !== 'light' ? 'heavy' : 'ordinary';
}

function log(
  { call, home, verdict }: Situation,
  type: 'warned' | 'heavy-after-warning',
  what: string,
  light = verdict.light,
): void {
  const details = {
    light,
    source: verdict.source,
    client: call.client,
    session: listenerName(call.sessionId),
  };
  logEvent(home, type, `A ${clientTitle(call.client)} session ${what} while ${light}`, details);
}

function audienceOf(call: HookCall, { culprits }: Verdict): Caller {
  // Finding the session costs a look at the process table, which on a Mac means running `ps`.
  const mayOwnOne = culprits.some(hasLivingOwner);
  return { isAgent: true, conduct: call.conduct, session: mayOwnOne ? call.session() : undefined };
}

const warningFor = ({ call, verdict }: Situation): string =>
  warningText(verdict, audienceOf(call, verdict), meansOf(call));

/** False when another hook has just delivered the same warning. */
function noteHeard(situation: Situation, listeners: Listeners, name: string, digest: Digest): boolean {
  const { call, folder } = situation;
  const pid = folder.isShared && call.callerPid();
  const isFirst = listeners.noteHeard(name, digest, pid ? tryLook(() => readProcess(pid))?.instanceId : undefined);
  if (isFirst && isLit(digest.light)) log(situation, 'warned', 'was warned', digest.light);
  return isFirst;
}

function speak(situation: Situation, listeners: Listeners, { name, heard }: Listener): HookReply {
  const { call, verdict } = situation;
  const occasion = occasionOf(call);
  const digest = digestOf(verdict);
  if (!occasion || !isNews(heard, digest, occasion)) return {};
  if (verdict.light === 'GREEN') return listeners.noteAllClear(name) ? { context: allClearText(verdict) } : {};

  const isFirst = isNews(heard, digest, 'heavy') && noteHeard(situation, listeners, name, digest);
  if (!isFirst && occasion !== 'start') return {};
  const tellsPerson = verdict.light === 'UNKNOWN' && heard?.light !== 'UNKNOWN' && !isSubagent(name);
  return {
    context: warningFor(situation),
    notice: tellsPerson ? `mac-pressure is UNKNOWN: ${unknownText(verdict)}` : undefined,
  };
}

/** A client that takes no context here hears the warning after the command. */
function beforeHeavyCommand(situation: Situation, listeners: Listeners, { name, heard }: Listener): HookReply {
  const { call, verdict } = situation;
  const digest = digestOf(verdict);
  if (!takesContext(call) || !isLit(forHeavyWork(verdict).light) || !isNews(heard, digest, 'heavy')) return {};
  if (call.dropsContextOnFailure) listeners.noteToldBefore(name, digest, call.toolUseId);
  else if (!noteHeard(situation, listeners, name, digest)) return {};
  return { context: warningFor(situation) };
}

/** The listener, having heard what it was told before a command that has now succeeded. */
function afterSuccess(situation: Situation, listeners: Listeners, listener: Listener): Listener {
  const { call } = situation;
  const heard = call.dropsContextOnFailure && listeners.takeToldBefore(listener.name, call.toolUseId);
  if (!heard) return listener;
  noteHeard(situation, listeners, listener.name, heard);
  return { ...listener, heard };
}

/** With protect off no lease is taken, so the only hold that can be known is the one for a RED. */
function logDryHold({ call: { client }, home, verdict }: Situation): void {
  if (verdict.protect || verdict.source !== 'live' || !isMemoryRed(verdict)) return;
  const text = `Would have held a command of ${clientTitle(client)}: memory is RED`;
  logEvent(home, 'held', text, { client, cause: 'light', isDry: true });
}

function beforeTool(situation: Situation, listeners: Listeners, listener: Listener): HookReply {
  const { call, verdict } = situation;
  const isHeavy = call.tool === 'spawn' || weighCommand(call.command ?? '') === 'heavy';
  const work = forHeavyWork(verdict);
  if (isHeavy && isLit(listener.heard?.light) && isLit(work.light) && !isRecovering(work)) {
    log(situation, 'heavy-after-warning', 'started heavy work after a warning');
  }
  if (isHeavy && call.tool === 'shell') {
    logDryHold(situation);
    return beforeHeavyCommand(situation, listeners, listener);
  }
  if (call.tool !== 'spawn' || !CLIENTS[call.client].hooks.output.briefing) return {};
  const subagent = listenerName(call.sessionId, UNNAMED);
  listeners.noteSeen(subagent);
  if (verdict.light === 'GREEN') return {};
  listeners.noteHeard(subagent, digestOf(verdict));
  return { briefing: warningFor(situation) };
}

/** Who hears this call's reply. Where a client names no subagent, the calls between a spawn and its return are one's. */
function listenerOf({ sessionId, agentId, event, tool }: HookCall, listeners: Listeners): Listener {
  const unnamed = listeners.find(listenerName(sessionId, UNNAMED));
  if (unnamed && (tool === 'shell' || tool === 'other')) return unnamed;
  if (unnamed && event !== 'PreToolUse') listeners.forget(unnamed.name);
  const name = listenerName(sessionId, agentId);
  return listeners.find(name) ?? { name };
}

function replyTo(situation: Situation, listeners: Listeners, listener: Listener): HookReply {
  const { call, verdict, isRefused } = situation;
  if (call.event === 'SessionEnd' || call.event === 'SubagentStop') {
    if (call.event === 'SessionEnd' || call.agentId) listeners.forget(listener.name);
    return {};
  }
  if (verdict.light !== 'GREEN' || isSubagent(listener.name)) listeners.noteSeen(listener.name);
  if (call.event === 'PostToolUse') return speak(situation, listeners, afterSuccess(situation, listeners, listener));
  if (call.event !== 'PreToolUse') return speak(situation, listeners, listener);
  return isRefused ? {} : beforeTool(situation, listeners, listener);
}

/** Tells a session or subagent what it has not yet heard, and leaves the shell entry what it needs to skip Node. */
export function warningHook(situation: Situation): HookReply {
  const { call, folder, verdict } = situation;
  const listeners = new Listeners(folder.path);
  const listener = listenerOf(call, listeners);
  const reply = replyTo(situation, listeners, listener);

  listeners.forgetDeparted(listener.name, call.now);
  const known = listeners.list();
  const isNeeded = ({ name, heard }: Listener): boolean =>
    Boolean(heard) || isSubagent(name) || verdict.light !== 'GREEN';
  if (known.some(isNeeded)) writeQuietNote(folder, quietTools(known, listener.name, digestOf(verdict)), call.now);
  else listeners.close(call.now);
  return reply;
}
