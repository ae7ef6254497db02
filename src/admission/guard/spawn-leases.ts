// How each hook event changes the subagents' leases. Subagents are counted by id, never by adding and subtracting.
import { basename } from 'node:path';
import type { HookCall } from '../../clients/hook-call.ts';
import { quoteName } from '../../core/safe-text.ts';
import type { Config } from '../../store/config/sections/schema.ts';
import { elapsedMs, isSpawn, type Lease, newLeaseId, type SpawnLease } from '../lease.ts';
import type { Ledger } from '../ledger.ts';
import { subagentTranscript } from './transcripts.ts';

export type GuardPolicy = Config['guard'];

const EVENT_FIELDS = [
  'client',
  'event',
  'sessionId',
  'cwd',
  'transcriptPath',
  'agentId',
  'toolUseId',
  'inBackground',
  'workflowWidth',
  'backgroundAgentIds',
] as const;

/** What the guard needs of a hook call, and the instance id of its client. It may be stored, so it holds no conversation. */
export type SpawnEvent = Pick<HookCall, (typeof EVENT_FIELDS)[number]> & { holder?: string };

export const spawnEventOf = (call: HookCall, holder: string | undefined): SpawnEvent =>
  ({ ...Object.fromEntries(EVENT_FIELDS.map((field) => [field, call[field]])), holder }) as SpawnEvent;

/** Gemini reports no start or stop: its subagent runs for exactly as long as the tool call. */
const reportsStarts = ({ client }: SpawnEvent): boolean => client !== 'gemini';

const ofSession = (leases: Lease[], { sessionId }: SpawnEvent): SpawnLease[] =>
  leases.filter(isSpawn).filter((spawn) => spawn.sessionId === sessionId);

function drop(ledger: Ledger, ended: (Lease | undefined)[]): void {
  ledger.leases = ledger.leases.filter((lease) => !ended.includes(lease));
}

function provisionalLease(event: SpawnEvent, policy: GuardPolicy, now: number): SpawnLease {
  return {
    kind: 'spawn',
    state: 'starting',
    id: newLeaseId(),
    label: `${event.client} subagent${event.cwd ? ` in ${quoteName(basename(event.cwd))}` : ''}`,
    holder: event.holder,
    since: now,
    seenAt: now,
    patienceMs: policy.startWithin,
    expectedBytes: policy.agentMemory,
    sessionId: event.sessionId,
    toolUseId: event.toolUseId,
    transcript: event.transcriptPath,
  };
}

function markRunning(spawn: SpawnLease, event: SpawnEvent, policy: GuardPolicy, now: number): void {
  const running: Partial<SpawnLease> = {
    state: 'running',
    since: now,
    seenAt: now,
    patienceMs: policy.maxSilence,
    agentId: event.agentId,
    transcript: subagentTranscript(event, spawn.isWorkflow),
  };
  Object.assign(spawn, running);
}

/** Only `block` holds a workflow's every place ahead: each reserves memory, which would keep `run` waiting. */
function onRequest({ leases, now }: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  const places = policy.mode === 'block' ? (event.workflowWidth ?? 1) : 1;
  for (let place = 0; place < places; place++) {
    const spawn = provisionalLease(event, policy, now);
    if (event.workflowWidth) spawn.isWorkflow = true;
    if (!reportsStarts(event)) markRunning(spawn, event, policy, now);
    leases.push(spawn);
  }
}

/** Frees the places of spawns that will never start, since no event reports a denial by another hook or a person. */
export function dropDenied(
  ledger: Ledger,
  event: SpawnEvent,
  policy: GuardPolicy,
  wasAnswered: (spawn: SpawnLease) => boolean,
): void {
  const isVoid = (spawn: SpawnLease): boolean => {
    const isOwn = spawn.sessionId === event.sessionId;
    // The same call again, as when the hook is registered twice.
    if (isOwn && event.toolUseId && spawn.toolUseId === event.toolUseId) return true;
    // Gemini's model waits for all its calls, so a later turn's spawn means that the earlier ones are over.
    if (isOwn && !reportsStarts(event)) return elapsedMs(spawn.since, ledger.now) >= policy.startWithin;
    return spawn.state === 'starting' && !spawn.launched && wasAnswered(spawn);
  };
  drop(ledger, ledger.leases.filter(isSpawn).filter(isVoid));
}

function onStart({ leases, now }: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  if (!event.agentId) return;
  const own = ofSession(leases, event);
  const free = own.filter((it) => it.state === 'starting');
  let spawn = own.find((it) => it.agentId === event.agentId) ?? free.find((it) => !it.isWorkflow) ?? free[0];
  // Its lease lapsed while a person was asked, or it came by no tool call. It runs all the same.
  if (!spawn) {
    spawn = provisionalLease(event, policy, now);
    leases.push(spawn);
  }
  markRunning(spawn, event, policy, now);
}

function onStop(ledger: Ledger, { agentId }: SpawnEvent, policy: GuardPolicy): void {
  const ended = ledger.leases.filter(isSpawn).filter((spawn) => agentId && spawn.agentId === agentId);
  const free: Partial<SpawnLease> = { state: 'starting', agentId: undefined, launched: true, seenAt: ledger.now };
  for (const spawn of ended) {
    if (spawn.isWorkflow) Object.assign(spawn, free, { patienceMs: policy.startWithin });
    else drop(ledger, [spawn]);
  }
}

function onToolEnd(ledger: Ledger, event: SpawnEvent): void {
  const own = ofSession(ledger.leases, event);
  const calls = own.filter((it) => it.toolUseId === event.toolUseId);
  const hasFailed = event.event === 'PostToolUseFailure';
  // Without an id, as in Gemini, these are the leases of several calls.
  for (const spawn of event.toolUseId ? calls : calls.slice(0, 1)) {
    if (event.inBackground && !hasFailed) Object.assign(spawn, { launched: true, seenAt: ledger.now });
    // A start names no tool call, so this lease may have gone to a sibling, which its own stop will end.
    else if (hasFailed || !spawn.agentId) drop(ledger, [spawn]);
  }
}

/** At the end of a turn, only what went to the background is still running. */
function onTurnEnd(ledger: Ledger, event: SpawnEvent): void {
  const isOver = (spawn: SpawnLease): boolean => {
    if (spawn.agentId) return event.backgroundAgentIds?.includes(spawn.agentId) === false;
    // There is no list while a workflow runs.
    return !spawn.launched || Boolean(spawn.isWorkflow && event.backgroundAgentIds);
  };
  drop(ledger, ofSession(ledger.leases, event).filter(isOver));
}

/** A request to spawn is recorded only once it has been let through. */
export function recordSpawnEvent(ledger: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  switch (event.event) {
    case 'PreToolUse':
      onRequest(ledger, event, policy);
      break;
    case 'SubagentStart':
      onStart(ledger, event, policy);
      break;
    case 'SubagentStop':
      onStop(ledger, event, policy);
      break;
    case 'PostToolUse':
    case 'PostToolUseFailure':
      onToolEnd(ledger, event);
      break;
    case 'Stop':
      if (!event.agentId) onTurnEnd(ledger, event);
      break;
    case 'SessionEnd':
      drop(ledger, ofSession(ledger.leases, event));
  }
}
