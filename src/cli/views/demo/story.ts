import { clientTitle } from '../../../clients/index.ts';
import { formatBytes, formatDuration, MINUTE_MS } from '../../../core/units.ts';
import type { Verdict } from '../../../core/verdict.ts';
import { ALL_MEANS } from '../../../hooks/warning/means.ts';
import { warningText } from '../../../hooks/warning/text.ts';
import { troublesOf } from '../../../notify/troubles.ts';
import { messageFor } from '../../../notify/wording.ts';
import { BLOG, PretendMachine, SHOP } from './machine.ts';
import { playerOf, WARM_UP_MS } from './player.ts';
import { tellProtectStory } from './protect-story.ts';
import type { Stage } from './stage.ts';

const CULPRIT = clientTitle(SHOP.client);
const READER = clientTitle(BLOG.client);

const NEXT_STEPS = `mac-pressure install      register the hooks, and run the monitor from login
mac-pressure protect on   let it queue, pause and end agents' commands
mac-pressure              see this machine's own light
mac-pressure watch        see it live`;

const agentReads = (verdict: Verdict): string =>
  warningText(verdict, { isAgent: true, conduct: 'interactive', session: { pid: BLOG.pid } }, ALL_MEANS);

/** Only the narration is written here. Each light, culprit, fix and warning is what the product made of the machine. */
export async function tellStory(stage: Stage, now: number): Promise<void> {
  const machine = new PretendMachine(now - WARM_UP_MS);
  const player = playerOf(machine, stage);
  const { warmUp, playFor, playUntil } = player;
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
  await tellProtectStory(stage, machine, player);
  await stage.quote('Next', NEXT_STEPS);
}
