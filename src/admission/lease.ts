import { sumOf } from '../core/lists.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';

interface LeaseBase {
  id: string;
  /** Safe text for the person. Never a command line. */
  label: string;
  /** The instance id of the process whose death ends the lease. */
  holder?: string;
  /** When it entered its state. A pause does not move it. */
  since: number;
  /** The last sign of life. */
  seenAt: number;
  /** The peak that the work is expected to reach. */
  expectedBytes: number;
}

/** A command under `run` or `batch`, from its place in the queue to its end. */
export interface JobLease extends LeaseBase {
  kind: 'job';
  state: 'waiting' | 'running' | 'paused';
  heldBytes: number;
  /** What the gate must keep free for it. Later waiters need this to tell whether it is its turn. */
  needs: GateNeeds;
  waitingFor?: string;
  /** How many later jobs were admitted while it waited. */
  overtaken: number;
  pausedAt?: number;
  /** It has sat out the longest pause, and is not paused again before this. */
  sparedUntil?: number;
  /** A pause would gain nothing, or break it: it has a terminal, a connection or a time limit. */
  mustRun?: boolean;
  /** Stopped by its caller, as with Ctrl-Z. Nobody may wait for such a job. */
  isSuspended?: boolean;
}

export interface GateNeeds {
  floorBytes?: number;
  maxLoadPerCore: number;
}

/** A subagent. It lives inside its client, so its memory cannot be measured and its end must be reported. */
export interface SpawnLease extends LeaseBase {
  kind: 'spawn';
  state: 'starting' | 'running';
  sessionId?: string;
  toolUseId?: string;
  agentId?: string;
  /** The tool call has returned, so it was not denied. */
  launched?: boolean;
  /** A workflow's place, which passes from one of its subagents to the next. */
  isWorkflow?: boolean;
  /** The file that grows while it works. */
  transcript?: string;
  /** How long it lasts without a sign of life. */
  patienceMs: number;
}

/** A supervised agent, for the time that it takes to start. */
export interface AgentLease extends LeaseBase {
  kind: 'agent';
  state: 'starting';
  settleMs: number;
}

export type Lease = JobLease | SpawnLease | AgentLease;

export const isJob = (lease: Lease): lease is JobLease => lease.kind === 'job';
export const isSpawn = (lease: Lease): lease is SpawnLease => lease.kind === 'spawn';

/** By then, what a subagent takes shows in the machine's own readings. A guess. */
const SPAWN_FADE_MS = MINUTE_MS;
/** Over three times the slowest watchdog period. */
const ATTENTION_MS = 10 * SECOND_MS;

/** The clock can be set back, which must not make a lease immortal. */
export const elapsedMs = (from: number, now: number): number => Math.abs(now - from);

/** False once whoever asks or watches for it has fallen silent. */
export const isAttended = (job: JobLease, now: number): boolean => elapsedMs(job.seenAt, now) < ATTENTION_MS;

/**
 * Those that can be waited for, in the order of their admission. A running job counts even when it is unattended: it
 * goes on without its watcher, and a busy lock keeps every heartbeat out.
 */
export const admittedJobs = (leases: Lease[], now: number): JobLease[] =>
  leases
    .filter(isJob)
    .filter((job) => (job.state === 'running' ? !job.isSuspended : job.state === 'paused' && isAttended(job, now)));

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
