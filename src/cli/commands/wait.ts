import { type Command, InvalidArgumentError } from 'commander';
import { waitForLight } from '../../admission/wait-for-light.ts';
import { formatDuration, MINUTE_MS } from '../../core/units.ts';
import { LIGHTS, type Light, type Verdict } from '../../core/verdict.ts';
import { touchHeartbeat } from '../../store/heartbeat.ts';
import { findHome } from '../../store/home.ts';
import { readEffectiveVerdict } from '../../store/light/read-verdict.ts';
import { wantsColour } from '../views/paint.ts';
import { statusLine } from '../views/status-line.ts';
import { formatVerdict } from '../views/verdict.ts';
import { secondsOption } from './options.ts';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE_MS;

type Goal = 'green' | 'yellow';

/** UNKNOWN is never good enough. `off` always is, as it asks us to hold nothing up. */
const isGoodEnough = ({ light, off }: Verdict, goal: Goal): boolean =>
  off === true || light === 'GREEN' || (light === 'YELLOW' && goal === 'yellow');

function goalOption(text: string): Goal {
  const goal = text.toLowerCase();
  if (goal === 'green' || goal === 'yellow') return goal;
  throw new InvalidArgumentError('Use green or yellow.');
}

async function wait({
  until,
  timeout: timeoutMs = DEFAULT_TIMEOUT_MS,
}: {
  until: Goal;
  timeout?: number;
}): Promise<void> {
  const home = findHome();
  let announced: Light | undefined;
  const verdict = await waitForLight({
    isAwaited: (current) => isGoodEnough(current, until),
    timeoutMs,
    read() {
      touchHeartbeat(process.env);
      return readEffectiveVerdict(home);
    },
    onWaiting(current) {
      if (current.light !== announced)
        console.error(`Waiting for ${until.toUpperCase()}: ${statusLine(current, false)}`);
      announced = current.light;
    },
  });
  const isMet = isGoodEnough(verdict, until);
  if (!isMet) console.error(`Still ${verdict.light} after ${formatDuration(timeoutMs)}.`);
  console.log(formatVerdict(verdict, { colour: wantsColour(process.stdout.isTTY) }));
  process.exitCode = isMet ? 0 : LIGHTS.indexOf(verdict.light);
}

export function define(command: Command): void {
  command
    .option('--until <light>', 'green, or yellow to accept either', goalOption, 'green')
    .option('--timeout <seconds>', 'then exit as the light (default: 600)', secondsOption)
    .action(wait);
}
