// On TERM a client exits with a failure, where the person's own exit gives 0. What started it may act on that.

import { CLIENTS } from '../../clients/index.ts';
import type { ProcessReading } from '../../core/snapshot.ts';
import { skipsWorkOnFailure } from '../../programs/shell/failed-step.ts';
import { argvOf, readRunningScript } from '../../programs/shell/running-script.ts';
import { lastTurnStep } from '../conversation.ts';
import type { Scan } from '../one-off-scan.ts';
import type { OpenSession } from '../open-session.ts';
import { isSharedKind } from '../ownership/tracked-process.ts';

/** The signal that gives 0, if it has one. That says its task is done, so it takes a last turn that is complete. */
export function exitSignalOf({ client, process, transcript }: OpenSession, scan: Scan): NodeJS.Signals | undefined {
  const isDone = scan.terminals.has(process.pid) && !!transcript && !!lastTurnStep(client, transcript)?.isLast;
  return isDone ? CLIENTS[client].processes.exitSignal : undefined;
}

/** A script above it that would skip its next steps, as `CLIENT && git commit` does. */
export function findThwartedScript(client: ProcessReading, ancestors: ProcessReading[]): ProcessReading | undefined {
  let step = client;
  for (const one of ancestors) {
    // A terminal, an editor or an agent does not end with it.
    if (isSharedKind(one.kind) || one.kind === 'agent') return undefined;
    const script = one.kind === 'shell' && readRunningScript(one.pid);
    if (script && skipsWorkOnFailure(script.text, script.argv, argvOf(step.pid))) return one;
    step = one;
  }
  return undefined;
}
