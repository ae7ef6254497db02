// Whether a session is in the middle of something that closing it would cut short.
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENTS } from '../../clients/index.ts';
import { newestFirst } from '../../clients/transcripts.ts';
import { namesOf } from '../../core/process-names.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { ACTIVE_CORES } from '../../signals/busy.ts';
import type { Home } from '../../store/home.ts';
import { isHeadless } from '../conduct.ts';
import { isMidTurn } from '../conversation.ts';
import { scanProcesses } from '../one-off-scan.ts';
import type { OpenSession } from '../open-session.ts';
import { MCP_AGE_MS } from '../ownership/assign-role.ts';
import type { ClosePlan } from './plan.ts';

export const SCHEDULED_TEXT = 'it has a scheduled task to run';

/** Where nothing says whether a turn is over, this much quiet does. */
const SETTLE_MS = MINUTE_MS;

/** A subagent whose turn is open, and that has written nothing for this long, was stopped. */
const SUBAGENT_SILENCE_MS = 30 * MINUTE_MS;

type Transcripts = Pick<OpenSession, 'client' | 'transcript' | 'sideTranscripts'>;

export function hasSubagentAtWork({ client, transcript, sideTranscripts = [] }: Transcripts, now: number): boolean {
  const paths = (transcript && CLIENTS[client].transcripts?.subagentsOf?.(transcript)) || [];
  return newestFirst([...paths, ...sideTranscripts]).some(
    ({ path, modifiedAt }) =>
      (now - modifiedAt < SETTLE_MS && paths.includes(path)) ||
      (now - modifiedAt < SUBAGENT_SILENCE_MS && isMidTurn(client, path)),
  );
}

export const hasScheduledTask = ({ client, transcript }: Transcripts, now: number): boolean =>
  !!transcript && !!CLIENTS[client].transcripts?.hasScheduledTask?.(transcript, now);

/** By the client's word and the session's own transcripts, with no guess. `waiting` is for the person's answer. */
export function turnOf(session: OpenSession, now: number): OpenSession['status'] {
  const { status, client, transcript } = session;
  if (hasSubagentAtWork(session, now)) return 'busy';
  if (status || !transcript) return status;
  const midTurn = isMidTurn(client, transcript);
  if (midTurn === undefined) return undefined;
  return midTurn ? 'busy' : 'idle';
}

/** In doubt it is. Silence does not end a turn: it may wait for a slow tool, a rate limit or the person's answer. */
function isInTurn(session: OpenSession, now: number): boolean | undefined {
  const { status, client, process, transcript, possibleTranscripts, sideTranscripts, lastActiveAt, served } = session;
  const turn = turnOf(session, now);
  if (status || turn === 'busy') return turn !== 'idle';
  const others = [possibleTranscripts, sideTranscripts, served?.transcripts].flatMap((paths) => paths ?? []);
  if (others.some((path) => isMidTurn(client, path))) return true;
  // A headless run leaves by itself once it is done.
  if (isHeadless(client, process.pid, transcript)) return true;
  if (turn) return false;
  return lastActiveAt === undefined ? undefined : now - lastActiveAt < SETTLE_MS;
}

/** The share of a core that each process uses over a second, by PID. One that ends meanwhile is left out. */
export type CpuSampler = (processes: ProcessReading[]) => Promise<Map<number, number>>;

export async function sampleCpu(home: Home, before: ProcessReading[]): Promise<Map<number, number>> {
  await sleep(SECOND_MS);
  const after = new Map((await scanProcesses(home)).processes.map((one) => [one.pid, one]));
  return new Map(
    before.flatMap(({ pid, cpuSeconds }) => {
      const later = after.get(pid);
      return later && !later.zombie ? [[pid, later.cpuSeconds - cpuSeconds]] : [];
    }),
  );
}

/** Names one of them: a program rather than the shell around it. */
export function runningText(processes: ProcessReading[]): string | undefined {
  const one = processes.find(({ kind }) => kind !== 'shell') ?? processes[0];
  return one && `${namesOf([{ name: one.tool ?? one.name, pid: one.pid }])} is running in it`;
}

/** What shows that the session is working, if anything does. `others` may hold sessions that it started. */
export async function workOf(
  session: OpenSession,
  others: OpenSession[],
  { work }: ClosePlan,
  now: number,
  sample: CpuSampler,
): Promise<string | undefined> {
  const inTurn = isInTurn(session, now);
  if (inTurn) return session.status === 'waiting' ? 'it waits for an answer' : 'it is in the middle of a turn';
  const { members } = session.tree;
  const helpers = others.filter((other) => members.some(({ pid }) => pid === other.process.pid));
  const helper = helpers.find((other) => isInTurn(other, now));
  if (helper) return `an agent that it started (PID ${helper.process.pid}) is in the middle of a turn`;
  if ([session, ...helpers].some((one) => hasScheduledTask(one, now))) return SCHEDULED_TEXT;

  // A download or a commit uses no CPU, so a command counts for as long as it runs. A status line is gone in a moment.
  const commands = [...work, ...(session.served?.commands ?? [])];
  if (commands.some(({ startedAt }) => now - startedAt >= MCP_AGE_MS)) return runningText(commands);
  // The client and its servers may spin while idle, which is a reason to close it.
  const suspects = inTurn === undefined ? members : [];
  if (commands.length + suspects.length === 0) return undefined;
  const shares = await sample([...commands, ...suspects]);
  const busy = suspects.filter(({ pid }) => (shares.get(pid) ?? 0) >= ACTIVE_CORES);
  return runningText([...commands.filter(({ pid }) => shares.has(pid)), ...busy]);
}
