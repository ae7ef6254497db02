// The hook's side of the queue: it waits for a command's lease, and later says that the tool call has returned.

import { existsSync, utimesSync } from 'node:fs';
import { type Conditions, readConditions } from '../../admission/conditions.ts';
import type { Hold, Turn } from '../../admission/gate.ts';
import { insideJobTest } from '../../admission/job/marker.ts';
import { type CommandLease, isCommand, type JobLease, needsOf } from '../../admission/lease.ts';
import { LeaseHandle } from '../../admission/lease-handle.ts';
import { type Ledger, sharedLedger, transact } from '../../admission/ledger.ts';
import { estimateFor } from '../../admission/peaks.ts';
import { waitForRoom } from '../../admission/run/wait-for-room.ts';
import { weighCommand } from '../../clients/recognise.ts';
import { attempt } from '../../core/errors.ts';
import { shellWord } from '../../core/safe-text.ts';
import { isSameSession, type SessionRef } from '../../core/session.ts';
import { GiB, SECOND_MS } from '../../core/units.ts';
import { livesOf, ownInstanceId } from '../../process/identity.ts';
import { parseCommands } from '../../programs/shell/shell-parser.ts';
import { MAX_COMMAND_CHARS } from '../../programs/weigh.ts';
import type { Config } from '../../store/config/schema.ts';
import { touchHeartbeat } from '../../store/heartbeat.ts';
import type { Home } from '../../store/home.ts';
import { runningMonitor } from '../../store/lock.ts';
import { takeCommandTurn } from './turn.ts';

const MAX_UNKNOWN_BYTES = 4 * GiB;
const LOCK_WAIT_MS = SECOND_MS;

export interface CommandRequest {
  /** Never stored. */
  line: string;
  cwd: string;
  label: string;
  session: SessionRef;
  /** The instance id of the client's process. */
  client: string;
  call: string;
  startsCommandsTogether: boolean;
  maxHoldMs: number;
}

export interface Wait {
  heldMs: number;
  /** Why it could not start at once. */
  hold: Hold;
  /** `released`: protect was switched off, or the monitor or the client has gone. */
  end: 'room' | 'time-up' | 'released';
}

/** The words by which a line's peak is learned. `make 2>&1 | tail` is the same command as `run -- make`. */
export function heavyWordsOf(line: string): string[] {
  const matters = (words: string[]): boolean =>
    words[0] === 'cd' || weighCommand(words.map(shellWord).join(' ')) !== 'light';
  const words = parseCommands(line.slice(0, MAX_COMMAND_CHARS)).filter(matters).flat();
  return words.length > 0 ? words : [line];
}

function leaseFor(home: Home, { run, protect }: Config, request: CommandRequest, { room }: Conditions): LeaseHandle {
  const { line, cwd, label, session, call } = request;
  const defaultMemory = protect.unknownMemory ?? Math.min(MAX_UNKNOWN_BYTES, (room?.ramBytes ?? Infinity) / 2);
  const estimate = estimateFor(home, { ...run, defaultMemory }, { cwd, argv: heavyWordsOf(line) });
  return new LeaseHandle(sharedLedger(home), {
    label,
    holder: ownInstanceId(),
    expectedBytes: estimate.bytes,
    needs: needsOf(run),
    // No watchdog of `run` can pause it.
    mustRun: true,
    command: { session, hook: ownInstanceId(), call, estimate },
  });
}

/** Returns when the command may start, with what it waited for if it did. A lease that waits ends with this process. */
export async function holdCommand(home: Home, config: Config, request: CommandRequest): Promise<Wait | undefined> {
  const monitor = runningMonitor(home)?.instanceId;
  if (!monitor) return undefined;
  const isInForce = ({ verdict }: Conditions): boolean =>
    !!verdict.protect &&
    existsSync(home.protectOn) &&
    livesOf([monitor, request.client]).every((life) => life === 'alive');
  let conditions = readConditions(home);
  if (!isInForce(conditions)) return undefined;

  const handle = leaseFor(home, config, request, conditions);
  const isPartOf = insideJobTest(process.env);
  // A hook is its own session's child too, but no part of that session's commands.
  const isInside = (job: JobLease): boolean => job.command?.session.pid !== request.session.pid && isPartOf(job);
  const decide = (lease: JobLease, ledger: Ledger): Turn =>
    takeCommandTurn(lease as CommandLease, ledger, conditions, config.run, { ...request, isInside });

  const startedMs = performance.now();
  const heldMs = (): number => performance.now() - startedMs;
  // A lock that stays busy is a fault of ours, and no reason to hold a command.
  const hold = await handle.askBy(decide, monitor);
  if (!hold || hold.cause === 'lock') return undefined;
  let isReleased = false;
  const askAgain = async (): Promise<Hold | undefined> => {
    touchHeartbeat(process.env);
    conditions = readConditions(home);
    const next = await handle.askBy(decide, monitor);
    // Checked last, since the room may have come only from the lapse of a dead monitor's leases.
    isReleased = !isInForce(conditions) || next?.cause === 'lock';
    return isReleased ? undefined : next;
  };
  const stillHeld = await waitForRoom(askAgain, request.maxHoldMs - heldMs(), () => {});
  if (isReleased) await handle.release(LOCK_WAIT_MS);
  if (stillHeld) await handle.askBy(() => ({ passes: [] }), monitor);
  return { heldMs: heldMs(), hold, end: isReleased ? 'released' : stillHeld ? 'time-up' : 'room' };
}

/** Wakes the monitor, which releases the lease unless the command goes on in the background. */
export async function reportReturn(
  home: Home,
  { session, call }: Pick<CommandRequest, 'session' | 'call'>,
  outcome: CommandLease['command']['outcome'],
): Promise<void> {
  const isOfCall = ({ state, command }: CommandLease): boolean =>
    state === 'running' && !command.outcome && command.call === call && isSameSession(command.session, session);
  const mark = ({ leases }: Ledger): void => {
    const lease = leases.filter(isCommand).find(isOfCall);
    if (lease) lease.command.outcome = outcome;
  };
  await transact(home, mark, LOCK_WAIT_MS);
  attempt(() => utimesSync(home.commandMarker, new Date(), new Date()));
}
