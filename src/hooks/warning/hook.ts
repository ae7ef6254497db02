import type { HookCall, HookReply } from '../../clients/hook-call.ts';
import { CLIENTS, clientTitle } from '../../clients/index.ts';
import type { Caller } from '../../core/session.ts';
import type { Light, Verdict } from '../../core/verdict.ts';
import { weighCommand } from '../../programs/weigh.ts';
import { callerOfHook } from '../../sessions/caller.ts';
import { logEvent } from '../../store/event-log.ts';
import type { Home } from '../../store/home.ts';
import type { Inbox } from './inbox.ts';
import { gistOf, isNews, type Occasion } from './news.ts';
import { quietTools, writeQuietNote } from './quiet-note.ts';
import { isSubagent, type Listener, listenerName, Roster } from './roster.ts';
import { allClearText, faultText, warningText } from './text.ts';

export interface Scene {
  home: Home;
  verdict: Verdict;
  inbox: Inbox;
  /** The guard has refused this tool call. */
  isRefused: boolean;
}

/** Stands in for the id of a subagent whose client gives none. */
const UNMARKED = 'unmarked';

const isLit = (light: Light | undefined): boolean => light === 'YELLOW' || light === 'RED';

function occasionOf({ event, tool, command = '' }: HookCall): Occasion | undefined {
  if (event === 'SessionStart' || event === 'UserPromptSubmit' || event === 'SubagentStart') return 'start';
  if (event !== 'PostToolUse' && event !== 'PostToolUseFailure') return undefined;
  return tool === 'spawn' || weighCommand(command) !== 'light' ? 'heavy' : 'ordinary';
}

function log(call: HookCall, { home, verdict }: Scene, type: 'warned' | 'heavy-after-warning', deed: string): void {
  const details = {
    light: verdict.light,
    source: verdict.source,
    client: call.client,
    session: listenerName(call.sessionId),
  };
  logEvent(home, type, `A ${clientTitle(call.client)} session ${deed} while ${verdict.light}`, details);
}

function audienceOf(call: HookCall, { culprits }: Verdict): Caller {
  // Finding the session costs a look at the process table, which on a Mac means running `ps`.
  const mayOwnOne = culprits.some(({ owner }) => owner && !owner.ended);
  return mayOwnOne ? callerOfHook(call) : { isAgent: true, conduct: call.conduct };
}

function speak(call: HookCall, scene: Scene, roster: Roster, { name, heard }: Listener): HookReply {
  const { verdict } = scene;
  const occasion = occasionOf(call);
  const gist = gistOf(verdict);
  if (!occasion || !isNews(heard, gist, occasion)) return {};
  if (verdict.light === 'GREEN') return roster.noteAllClear(name) ? { context: allClearText(verdict) } : {};

  const instanceId = (): string | undefined => (scene.inbox.isShared ? call.sessionProcess()?.instanceId : undefined);
  const isFirst = isNews(heard, gist, 'heavy') && roster.noteHeard(name, gist, instanceId());
  if (!isFirst && occasion !== 'start') return {};
  if (isFirst && isLit(verdict.light)) log(call, scene, 'warned', 'was warned');
  const tellsPerson = verdict.light === 'UNKNOWN' && heard?.light !== 'UNKNOWN' && !isSubagent(name);
  return {
    context: warningText(verdict, audienceOf(call, verdict)),
    notice: tellsPerson ? `mac-pressure is UNKNOWN: ${faultText(verdict)}` : undefined,
  };
}

function beforeTool(call: HookCall, scene: Scene, roster: Roster, { heard }: Listener): HookReply {
  const { verdict } = scene;
  const isHeavy = call.tool === 'spawn' || weighCommand(call.command ?? '') === 'heavy';
  if (isHeavy && isLit(heard?.light) && isLit(verdict.light)) {
    log(call, scene, 'heavy-after-warning', 'started heavy work after a warning');
  }
  if (call.tool !== 'spawn' || !CLIENTS[call.client].hooks.briefSubagent) return {};
  const subagent = listenerName(call.sessionId, UNMARKED);
  roster.noteSeen(subagent);
  if (verdict.light === 'GREEN') return {};
  roster.noteHeard(subagent, gistOf(verdict));
  return { briefing: warningText(verdict, audienceOf(call, verdict)) };
}

/** Where subagents' calls carry no mark, they are the calls made between a spawn and its return. */
function listenerOf({ sessionId, agentId, event, tool }: HookCall, roster: Roster): Listener {
  const unmarked = roster.find(listenerName(sessionId, UNMARKED));
  if (unmarked && (tool === 'shell' || tool === 'other')) return unmarked;
  if (unmarked && event !== 'PreToolUse') roster.forget(unmarked.name);
  const name = listenerName(sessionId, agentId);
  return roster.find(name) ?? { name };
}

function replyTo(call: HookCall, scene: Scene, roster: Roster, listener: Listener): HookReply {
  if (call.event === 'SessionEnd' || call.event === 'SubagentStop') {
    if (call.event === 'SessionEnd' || call.agentId) roster.forget(listener.name);
    return {};
  }
  if (scene.verdict.light !== 'GREEN' || isSubagent(listener.name)) roster.noteSeen(listener.name);
  if (call.event !== 'PreToolUse') return speak(call, scene, roster, listener);
  return scene.isRefused ? {} : beforeTool(call, scene, roster, listener);
}

/** Tells a session or subagent what it has not yet heard, and leaves the shell entry what it needs to skip Node. */
export function warningHook(call: HookCall, scene: Scene): HookReply {
  const { inbox, verdict } = scene;
  const roster = new Roster(inbox.folder);
  const listener = listenerOf(call, roster);
  const reply = replyTo(call, scene, roster, listener);

  roster.forgetDeparted(listener.name, call.now);
  const listeners = roster.list();
  const isNeeded = ({ name, heard }: Listener): boolean =>
    Boolean(heard) || isSubagent(name) || verdict.light !== 'GREEN';
  if (listeners.some(isNeeded)) writeQuietNote(inbox, quietTools(listeners, listener.name, gistOf(verdict)), call.now);
  else roster.close(call.now);
  return reply;
}
