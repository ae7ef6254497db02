import { clientTitle } from '../../../clients/index.ts';
import { formatBytes, formatDuration, HOUR_MS, MINUTE_MS } from '../../../core/units.ts';
import type { Light, Verdict } from '../../../core/verdict.ts';
import { warningText } from '../../../hooks/warning/text.ts';
import { replaySnapshots } from '../../../monitor/replay.ts';
import { troublesOf } from '../../../notify/troubles.ts';
import { messageFor } from '../../../notify/wording.ts';
import { loadOverShipped } from '../../../rules/parser/load.ts';
import { BLOG, PretendMachine, SHOP } from './machine.ts';
import type { Stage } from './stage.ts';

const CULPRIT = clientTitle(SHOP.client);
const READER = clientTitle(BLOG.client);

/** Fills the rules' windows before anything is shown. */
const WARM_UP_MS = 11 * MINUTE_MS;

const NEXT_STEPS = `mac-pressure install   register the hooks, and run the monitor from login
mac-pressure           see this machine's own light
mac-pressure watch     see it live`;

/** Runs the machine through the real pipeline with the shipped rules. It reads and writes nothing in any home. */
function playerOf(machine: PretendMachine, stage: Stage) {
  const ticks = replaySnapshots(machine.snapshots(), loadOverShipped());
  async function until(isDone: (verdict: Verdict, elapsedMs: number) => boolean, isShown = true): Promise<Verdict> {
    let since: number | undefined;
    for (let tick = await ticks.next(); !tick.done; tick = await ticks.next()) {
      const { verdict } = tick.value;
      since ??= verdict.at;
      if (isDone(verdict, verdict.at - since)) {
        if (isShown) stage.leaveGauge(verdict);
        return verdict;
      }
      if (verdict.at - since > HOUR_MS) break;
      if (isShown) await stage.moveGauge(verdict);
    }
    throw new Error('the shipped rules did not react to the incident within an hour');
  }
  return {
    warmUp: (): Promise<Verdict> => until((_, elapsedMs) => elapsedMs >= WARM_UP_MS, false),
    playFor: (ms: number): Promise<Verdict> => until((_, elapsedMs) => elapsedMs >= ms),
    playUntil: (light: Light): Promise<Verdict> => until((verdict) => verdict.light === light),
  };
}

const agentReads = (verdict: Verdict): string =>
  warningText(verdict, { isAgent: true, conduct: 'interactive', session: { pid: BLOG.pid } });

/** Only the narration is written here. Each light, culprit, fix and warning is what the product made of the machine. */
export async function tellStory(stage: Stage, now: number): Promise<void> {
  const machine = new PretendMachine(now - WARM_UP_MS);
  const { warmUp, playFor, playUntil } = playerOf(machine, stage);
  await warmUp();
  await stage.quote(
    'mac-pressure demo',
    'A made-up machine, sped up, judged by the real rules.\nNothing on yours is started, killed or changed.',
  );

  await stage.say(`1. ${CULPRIT} runs the tests in "shop", while ${READER} works in "blog".`);
  machine.startTests();
  await playFor(MINUTE_MS);
  await stage.quote(`${READER} reads`, 'Nothing: GREEN is silent.');

  await stage.say(`2. The ${CULPRIT} session is closed. Its test workers stay behind, and swell.`);
  machine.abandonTests();
  await stage.quote(`${READER} reads, with its next prompt`, agentReads(await playUntil('YELLOW')));

  await stage.say('3. Suppose that nobody acts.');
  const red = await playUntil('RED');
  const { title, body } = messageFor({ kind: 'trouble', troubles: troublesOf(red), isFlapping: false }, red);
  await stage.quote('You get a notification', `${title}\n${body}`);
  await stage.quote(`${READER} reads, after its next command`, agentReads(red));

  const [culprit] = red.culprits;
  if (!culprit?.fix.command) throw new Error('the verdict offered no command for the incident');
  await stage.say(`4. ${READER} runs ${culprit.fix.command}, which frees ${formatBytes(culprit.freesBytes ?? 0)}.`);
  machine.end(culprit.processes.map(({ pid }) => pid));
  const green = await playUntil('GREEN');
  await stage.quote(`${READER} reads, once`, agentReads(green));

  const waited = formatDuration(green.at - red.at);
  await stage.say(`The light cleared by itself ${waited} later. No other work was touched.`);
  await stage.quote('Next', NEXT_STEPS);
}
