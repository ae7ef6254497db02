// Node's half of `run`. The launcher, `bin/mac-pressure`, waits for our answer and then becomes the command.

import { writeFileSync } from 'node:fs';
import { EXIT, tryLook, usageError } from '../../core/errors.ts';
import { shellWord } from '../../core/safe-text.ts';
import { ownInstanceId, readProcess } from '../../process/identity.ts';
import { processTable } from '../../process/table.ts';
import { saysNohup } from '../../programs/plain-start.ts';
import type { Config } from '../../store/config/schema.ts';
import type { Home } from '../../store/home.ts';
import { restoringLine } from '../caller-environment.ts';
import { MARKER_VARIABLE, markersIn, withMarker } from '../job/marker.ts';
import { listenFor, suspend } from '../job/own-signals.ts';
import { admit, type RunRequest } from './admit.ts';
import { hasTerminal, say } from './streams.ts';
import { startWatcher, whenEnded } from './watcher.ts';

/** The answer is what follows this, as the start of a shell line. The launcher shows whatever was printed before it. */
const ADMITTED = 'mac-pressure-admitted:';

/** The exit code that sends the launcher to its `wait` step, after which it asks again. */
export const NO_ROOM_YET = 76;

export async function answerLauncher(home: Home, policy: Config['run'], request: RunRequest): Promise<void> {
  const [pidText, step] = process.env.MAC_PRESSURE_LAUNCHER?.split(' ') ?? [];
  const pid = Number(pidText);
  if (!pid) throw usageError('run must be started as mac-pressure run, not through Node');
  const leader = tryLook(() => readProcess(pid));
  whenEnded(pid, () => process.exit());
  // With a listener, Ctrl-Z cannot stop us while we hold the ledger's lock.
  listenFor(['SIGTSTP'], () => suspend([]));

  const waits = step === 'wait';
  const admission = await admit(home, policy, request, { instanceId: leader?.instanceId, waits, say });
  if ('notAdmitted' in admission) {
    if (!waits) process.exit(NO_ROOM_YET);
    await say(`${admission.notAdmitted}. The command did not run. Run mac-pressure to see what would make room.`);
    process.exitCode = EXIT.notAdmitted;
    return;
  }
  if (waits) return;
  const { lease } = admission;
  const { maxMemoryBytes = policy.maxMemory } = request;
  // At a terminal, the shell would take a paused command for one that got Ctrl-Z, and run its next command.
  const mayPause = !hasTerminal();
  // PID 1 cannot be stopped from inside its container, and would inherit the watcher as a child that it never started.
  if (leader && pid !== 1)
    startWatcher({
      ...admission,
      home,
      policy,
      maxMemoryBytes,
      mayPause,
      leader,
      admitter: ownInstanceId(),
      outerMarkers: markersIn(process.env),
      saysNohup: request.argv.some(saysNohup),
    });
  else if (maxMemoryBytes) await say('the command cannot be stopped from here, so the memory line is not watched');

  const marker = `${MARKER_VARIABLE}=${withMarker(process.env, lease.id)[MARKER_VARIABLE]}`;
  const [given, current] = [processTable.readEnvironment(pid), processTable.readEnvironment(process.pid)];
  writeFileSync(1, `${ADMITTED}${restoringLine(given, current)} ${shellWord(marker)}\n`, 'latin1');
}
