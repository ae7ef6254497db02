// A dead monitor cannot notify anyone, so a shell runs the notifier when the monitor dies or falls silent.

import { shellWord } from '../core/safe-text.ts';
import { SECOND_MS } from '../core/units.ts';
import { DeadManSwitch } from '../process/dead-man-switch.ts';
import { NOTIFIER_TIMEOUT_MS } from './send.ts';

// The last line ends a notifier that hangs: 0 is this shell's group.
const ACTION = `true >"$MARK"
sleep ${NOTIFIER_TIMEOUT_MS / SECOND_MS} & timer=$!
{ (eval "exec $NOTIFIER") 3<&-; kill -s KILL $timer; } &
wait $timer && kill -s KILL 0`;

interface SentinelOptions {
  /** The notifier with its message. */
  command: string[];
  /** Created when the sentinel has run the notifier. */
  markPath: string;
  /** Twice this without a beat means that the monitor is stuck. */
  patienceSeconds?: number;
}

/** Each line that is sent to it is a beat. */
export function startSentinel({ command, markPath, patienceSeconds = 30 }: SentinelOptions): DeadManSwitch {
  return new DeadManSwitch({
    name: 'mac-pressure-sentinel',
    action: ACTION,
    env: { ...process.env, MARK: markPath, NOTIFIER: command.map(shellWord).join(' ') },
    ignoresTerm: true,
    patienceSeconds,
  });
}
