// How each hook event changes the subagents' leases. Subagents are counted by id, never by adding and subtracting.
import { basename } from 'node:path';
import type { Config } from '../../model/config/schema.ts';
import type { HookCall } from '../../model/hook.ts';
import { safeName } from '../../model/safe-text.ts';
import { elapsedMs, isSpawn, type Lease, newLeaseId, type SpawnLease } from '../lease.ts';
import type { Ledger } from '../ledger.ts';
import { subagentTranscript } from './transcripts.ts';

export type GuardPolicy = Config['guard'];

/** A hook call, and the birth of its client where that is known. */
export type SpawnEvent = Omit<HookCall, 'sessionProcess' | 'now' | 'conduct'> & { holder?: string };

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
    label: `${event.client} subagent${event.cwd ? ` in ${safeName(basename(event.cwd))}` : ''}`,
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
    transcript: subagentTranscript(event),
  };
  Object.assign(spawn, running);
}

export function takeSpawnLease({ leases, now }: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  const spawn = provisionalLease(event, policy, now);
  if (!reportsStarts(event)) markRunning(spawn, event, policy, now);
  leases.push(spawn);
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
  let spawn = own.find((it) => it.agentId === event.agentId) ?? own.find((it) => it.state === 'starting');
  // Its lease lapsed while a person was asked, or it came by no tool call. It runs all the same.
  if (!spawn) {
    spawn = provisionalLease(event, policy, now);
    leases.push(spawn);
  }
  markRunning(spawn, event, policy, now);
}

function onToolEnd(ledger: Ledger, event: SpawnEvent): void {
  const own = ofSession(ledger.leases, event);
  const spawn = own.find((it) => it.toolUseId === event.toolUseId);
  if (!spawn) return;
  const hasFailed = event.event === 'PostToolUseFailure';
  if (event.inBackground && !hasFailed) Object.assign(spawn, { launched: true, seenAt: ledger.now });
  // A start names no tool call, so this lease may have gone to a sibling, which its own stop will end.
  else if (hasFailed || !spawn.agentId) drop(ledger, [spawn]);
}

/** At the end of a turn, only what went to the background is still running. */
function onTurnEnd(ledger: Ledger, event: SpawnEvent): void {
  const isOver = (spawn: SpawnLease): boolean =>
    spawn.agentId ? event.backgroundAgentIds?.includes(spawn.agentId) === false : !spawn.launched;
  drop(ledger, ofSession(ledger.leases, event).filter(isOver));
}

/** Every event but the request to spawn. */
export function recordSpawnEvent(ledger: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  switch (event.event) {
    case 'SubagentStart':
      onStart(ledger, event, policy);
      break;
    case 'SubagentStop':
      drop(
        ledger,
        ledger.leases.filter((lease) => isSpawn(lease) && event.agentId && lease.agentId === event.agentId),
      );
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
