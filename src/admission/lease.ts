// A lease is a promise of memory: to a job, a subagent or a supervised agent.

import * as z from 'zod/mini';
import { elapsedMs } from '../core/cadence.ts';
import { sumOf } from '../core/lists.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import { type ProcessFacts, startedBefore } from '../process/facts.ts';
import type { Config } from '../store/config/schema.ts';

const leaseFields = {
  id: z.string(),
  /** Safe text for the person. Never a command line. */
  label: z.string(),
  /** The instance id of the process whose death ends the lease. */
  holder: z.optional(z.string()),
  /** When it entered its state. A pause does not move it. */
  since: z.number(),
  /** The last sign of life. */
  seenAt: z.number(),
  /** The peak that the work is expected to reach. */
  expectedBytes: z.number(),
};

/** What a job's lease adds when a hook took it for an agent's command. Once it is admitted, the monitor is its holder. */
const hookedCommand = z.object({
  session: z.object({ pid: z.number(), thread: z.optional(z.string()) }),
  /** The instance id of the hook that asked. The command starts after it. */
  hook: z.string(),
  /** A hash that the hooks before and after one tool call share. */
  call: z.string(),
  estimate: z.object({ key: z.string(), bytes: z.number(), isGuess: z.boolean(), usualBytes: z.number() }),
  /** The instance ids of its topmost processes. Left out until the monitor has seen one. */
  tops: z.optional(z.array(z.string())),
  /** How the tool call returned. The command may go on in the background. */
  outcome: z.optional(z.enum(['returned', 'failed'])),
});

/** A command, from its place in the queue to its end. */
const jobLease = z.object({
  kind: z.literal('job'),
  state: z.enum(['waiting', 'running', 'paused']),
  ...leaseFields,
  heldBytes: z.number(),
  /** What the gate must keep free for it. Later waiters need this to tell whether it is its turn. */
  needs: z.object({ floorBytes: z.optional(z.number()), maxLoadPerCore: z.number() }),
  waitingFor: z.optional(z.string()),
  /** How many later jobs were admitted while it waited. */
  overtaken: z.number(),
  pausedAt: z.optional(z.number()),
  /** It has just sat out a pause, or one would break it: it has a terminal, a connection or a time limit. */
  mustRun: z.optional(z.boolean()),
  /** It is growing, or the brake's rules have paused it for that since there was last room. */
  isTaking: z.optional(z.boolean()),
  /** Stopped by its caller, as with Ctrl-Z. Nobody may wait for such a job. */
  isSuspended: z.optional(z.boolean()),
  command: z.optional(hookedCommand),
});

/** A subagent. It lives inside its client, so its memory cannot be measured and its end must be reported. */
const spawnLease = z.object({
  kind: z.literal('spawn'),
  state: z.enum(['starting', 'running']),
  ...leaseFields,
  sessionId: z.optional(z.string()),
  toolUseId: z.optional(z.string()),
  agentId: z.optional(z.string()),
  /** The tool call has returned, so it was not denied. */
  launched: z.optional(z.boolean()),
  /** It is a workflow's, and passes from one of that workflow's subagents to the next. */
  isWorkflow: z.optional(z.boolean()),
  /** The file that grows while it works. */
  transcript: z.optional(z.string()),
  /** How long it lasts without a sign of life. */
  patienceMs: z.number(),
});

/** A supervised agent, for the time that it takes to start. */
const agentLease = z.object({
  kind: z.literal('agent'),
  state: z.literal('starting'),
  ...leaseFields,
  settleMs: z.number(),
});

export const leaseSchema = z.union([jobLease, spawnLease, agentLease]);

export type Lease = z.infer<typeof leaseSchema>;
export type JobLease = z.infer<typeof jobLease>;
export type CommandLease = JobLease & { command: z.infer<typeof hookedCommand> };
export type SpawnLease = z.infer<typeof spawnLease>;

export const isJob = (lease: Lease): lease is JobLease => lease.kind === 'job';
export const isCommand = (lease: Lease): lease is CommandLease => isJob(lease) && !!lease.command;
export const isSpawn = (lease: Lease): lease is SpawnLease => lease.kind === 'spawn';

/** By then, what a subagent takes shows in the machine's own readings. A guess. */
const SPAWN_FADE_MS = MINUTE_MS;
/** Over three times the longest gap between a watchdog's looks. */
const ATTENTION_MS = 10 * SECOND_MS;

/** False once the process that waits for the job's turn, or watches it, has stopped renewing the lease. */
export const isAttended = (job: JobLease, now: number): boolean => elapsedMs(job.seenAt, now) < ATTENTION_MS;

/**
 * The jobs that will give memory back, in the order of their admission. A running job counts even when it is unattended:
 * it goes on without its watcher, and while the ledger's lock is busy no lease is renewed.
 */
export const admittedJobs = (leases: Lease[], now: number): JobLease[] =>
  leases
    .filter(isJob)
    .filter((job) => (job.state === 'running' ? !job.isSuspended : job.state === 'paused' && isAttended(job, now)));

/** Whether a process with these ancestors is part of the job. */
export function isAbove({ holder, command }: JobLease, ancestors: ProcessFacts[]): boolean {
  if (!command) return ancestors.some(({ instanceId }) => instanceId === holder);
  const { tops, session, hook } = command;
  if (tops) return ancestors.some(({ instanceId }) => tops.includes(instanceId));
  const child = ancestors.find(({ ppid }) => ppid === session.pid);
  return !!child && startedBefore(hook, child.instanceId);
}

export const heldBytesOf = (lease: Lease): number => (isJob(lease) ? lease.heldBytes : 0);

/** The memory that its work has yet to take. */
export function reservedBytesOf(lease: Lease, now: number): number {
  if (lease.state === 'waiting') return 0;
  if (lease.kind === 'spawn' && lease.state === 'running') {
    return Math.round(lease.expectedBytes * Math.max(0, 1 - elapsedMs(lease.since, now) / SPAWN_FADE_MS));
  }
  return Math.max(0, lease.expectedBytes - heldBytesOf(lease));
}

export const totalReservedBytes = (leases: Lease[], now: number): number =>
  sumOf(leases, (lease) => reservedBytesOf(lease, now));

export const totalHeldBytes = (leases: Lease[]): number => sumOf(leases, (lease) => heldBytesOf(lease));

/** Unique among living leases, and hard to hit by chance. */
export const newLeaseId = (): string => `${process.pid}-${Math.random().toString(36).slice(2)}`;

/** What the `run` section of the config asks of the machine. */
export const needsOf = ({ minAvailable, maxLoadPerCore }: Config['run']): JobLease['needs'] => ({
  floorBytes: minAvailable,
  maxLoadPerCore,
});
