// How each hook event changes the subagents' leases. Subagents are counted by id, never by adding and subtracting.

import { basename } from 'node:path';
import * as z from 'zod/mini';
import { HOOK_EVENTS } from '../../clients/hooks.ts';
import { ALL_CLIENTS, CLIENT_IDS, CLIENTS, clientTitle } from '../../clients/index.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { quoteName } from '../../core/safe-text.ts';
import { KiB } from '../../core/units.ts';
import type { Config } from '../../store/config/schema.ts';
import { linesFromEnd } from '../../store/lines-from-end.ts';
import { isSpawn, type Lease, newLeaseId, type SpawnLease } from '../lease.ts';
import type { Ledger } from '../ledger.ts';

export type GuardPolicy = Config['guard'];

const TRANSCRIPT_TAIL_BYTES = 256 * KiB;

const text = z.optional(z.string());

/** What the guard needs of a hook call. It may be stored, so it holds no conversation. */
export const spawnEventSchema = z.object({
  client: z.enum(CLIENT_IDS),
  event: z.enum(HOOK_EVENTS),
  sessionId: text,
  cwd: text,
  transcriptPath: text,
  agentId: text,
  toolUseId: text,
  inBackground: z.optional(z.boolean()),
  workflowWidth: z.optional(z.number()),
  backgroundAgentIds: z.optional(z.array(z.string())),
  /** The instance id of the client's process. */
  holder: text,
});

export type SpawnEvent = z.infer<typeof spawnEventSchema>;

/** Whether hooks hear of each subagent's start and stop. If not, it runs for exactly as long as its tool call. */
const reportsStarts = ({ client }: SpawnEvent): boolean =>
  CLIENTS[client].hooks.subscriptions.some(({ event }) => event === 'SubagentStart');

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
    // Not the project's root: that takes a look at the disk, and the ledger is locked.
    label: `${clientTitle(event.client)} subagent${event.cwd ? ` in ${quoteName(basename(event.cwd))}` : ''}`,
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
    transcript: CLIENTS[event.client].hooks.subagents.transcriptOf(event, spawn.isWorkflow ?? false),
  };
  Object.assign(spawn, running);
}

/** Only `block` takes a lease for each of a workflow's subagents ahead: each reserves memory, and keeps `run` waiting. */
function onRequest({ leases, now }: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  const count = policy.mode === 'block' ? (event.workflowWidth ?? 1) : 1;
  for (let taken = 0; taken < count; taken++) {
    const spawn = provisionalLease(event, policy, now);
    if (event.workflowWidth) spawn.isWorkflow = true;
    if (!reportsStarts(event)) markRunning(spawn, event, policy, now);
    leases.push(spawn);
  }
}

/** Whether the model already has a result for the tool call. For a spawn that never started, that is a denial. */
function wasAnswered({ transcript, toolUseId }: SpawnLease): boolean {
  if (!transcript || !toolUseId) return false;
  // A lease does not say whose it is, so every client's format is tried.
  const isResult = (line: string): boolean =>
    ALL_CLIENTS.some(({ hooks }) => hooks.subagents.isResultOf?.(line, toolUseId));
  return [...linesFromEnd(transcript, TRANSCRIPT_TAIL_BYTES)].map(String).some(isResult);
}

/** Ends the leases of spawns that will never start, since no event reports a denial by another hook or a person. */
export function dropDenied(ledger: Ledger, event: SpawnEvent, policy: GuardPolicy): void {
  const isVoid = (spawn: SpawnLease): boolean => {
    const isOwn = spawn.sessionId === event.sessionId;
    // The same call again, as when the hook is registered twice.
    if (isOwn && event.toolUseId && spawn.toolUseId === event.toolUseId) return true;
    // These subagents last as long as their tool calls, so a later turn's spawn means that the earlier ones are over.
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
  // Where tool calls have no id, these are the leases of several calls.
  for (const spawn of event.toolUseId ? calls : calls.slice(0, 1)) {
    if (event.inBackground && !hasFailed) Object.assign(spawn, { launched: true, seenAt: ledger.now });
    // A start does not name its tool call, so a running lease may be a sibling's. Its SubagentStop ends that one.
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
