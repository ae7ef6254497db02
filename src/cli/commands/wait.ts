import { type Command, InvalidArgumentError } from 'commander';
import { statusLine } from '../../agents/status-line.ts';
import { type WaitOptions, waitForLight } from '../../agents/wait.ts';
import { touchHeartbeat } from '../../host/heartbeat.ts';
import { findHome } from '../../host/home.ts';
import { readEffectiveVerdict } from '../../host/read-verdict.ts';
import { formatDuration, MINUTE_MS } from '../../model/units.ts';
import { LIGHTS, type Light } from '../../model/verdict.ts';
import { secondsOption } from '../options.ts';
import { formatVerdict, wantsColour } from '../verdict-view.ts';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE_MS;

type Goal = WaitOptions['until'];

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
  const { verdict, isMet } = await waitForLight({
    until,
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
