import { type Command, InvalidArgumentError } from 'commander';
import { REMIND_EVERY_MS } from '../../admission/run/wait-for-room.ts';
import { waitForLight } from '../../admission/wait-for-light.ts';
import { forHeavyWork } from '../../core/heavy-work.ts';
import { formatDuration, MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { codeOfLight, type Light, type Verdict } from '../../core/verdict.ts';
import { isAgentCaller } from '../../sessions/command-caller.ts';
import { touchHeartbeat } from '../../store/heartbeat.ts';
import { findHome } from '../../store/home.ts';
import { readEffectiveVerdict } from '../../store/light/read-verdict.ts';
import { wantsColour } from '../views/paint.ts';
import { statusLine } from '../views/status-line.ts';
import { formatVerdict } from '../views/verdict.ts';
import { secondsOption } from './options.ts';

const DEFAULT_TIMEOUT_MS = 10 * MINUTE_MS;
/** Well within the 120 s after which a client may move a command to the background. */
const AGENT_TIMEOUT_MS = 80 * SECOND_MS;

type Goal = 'green' | 'yellow';

/** UNKNOWN is never good enough. `off` always is, as it asks us to hold nothing up. */
function isGoodEnough(verdict: Verdict, goal: Goal | undefined): boolean {
  // Without a goal, the caller waits for room to work, or for a culprit whose fix is to wait.
  const wantsRoom = !goal && verdict.culprits.every(({ fix }) => fix.action !== 'wait');
  const { light, off } = wantsRoom ? forHeavyWork(verdict) : verdict;
  return off === true || light === 'GREEN' || (light === 'YELLOW' && goal === 'yellow');
}

function goalOption(text: string): Goal {
  const goal = text.toLowerCase();
  if (goal === 'green' || goal === 'yellow') return goal;
  throw new InvalidArgumentError('Use green or yellow.');
}

/** Says what is awaited: at once, at each new light, and often enough that no tool takes the wait for a hang. */
export function createAnnouncer(
  goal: Goal,
  timeoutMs: number,
  nowMs = () => performance.now(),
): (verdict: Verdict) => string | undefined {
  let deadline: number | undefined;
  let last: { light: Light; atMs: number } | undefined;
  return (verdict) => {
    if (verdict.light === last?.light && nowMs() - last.atMs < REMIND_EVERY_MS) return undefined;
    last = { light: verdict.light, atMs: nowMs() };
    deadline ??= last.atMs + timeoutMs;
    const left = formatDuration(deadline - last.atMs);
    return `Waiting for ${goal.toUpperCase()}: ${statusLine(verdict, false)} (up to ${left} more)`;
  };
}

async function wait({ until, timeout }: { until?: Goal; timeout?: number }): Promise<void> {
  const home = findHome();
  const isAgent = isAgentCaller();
  const timeoutMs = timeout ?? (isAgent ? AGENT_TIMEOUT_MS : DEFAULT_TIMEOUT_MS);
  const announce = createAnnouncer(until ?? 'green', timeoutMs);
  let owesHint = isAgent;
  const verdict = await waitForLight({
    isAwaited: (current) => isGoodEnough(current, until),
    timeoutMs,
    read() {
      touchHeartbeat(process.env);
      return readEffectiveVerdict(home);
    },
    onWaiting(current) {
      const notice = announce(current);
      if (notice) console.error(notice);
      if (owesHint) console.error('If your tool returns first, this goes on waiting: check on it, and start no other.');
      owesHint = false;
    },
  });
  const isMet = isGoodEnough(verdict, until);
  if (!isMet) console.error(`Still ${verdict.light} after ${formatDuration(timeoutMs)}.`);
  if (!isMet && isAgent) console.error('Run this again to wait longer, or stop and tell the person why.');
  console.log(formatVerdict(verdict, { colour: wantsColour(process.stdout.isTTY) }));
  process.exitCode = isMet ? 0 : codeOfLight(verdict.light);
}

export function define(command: Command): void {
  const defaults = `${DEFAULT_TIMEOUT_MS / SECOND_MS}, and ${AGENT_TIMEOUT_MS / SECOND_MS} under an agent`;
  command
    .option('--until <light>', 'green, or yellow to accept either (default: until heavy work may start)', goalOption)
    .option('--timeout <seconds>', `then exit as the light (default: ${defaults})`, secondsOption)
    .action(wait);
}
