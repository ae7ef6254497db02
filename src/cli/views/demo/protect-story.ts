// The demo's second incident. The brake's own rules decide, and their orders go to the made-up machine, never to a process.

import { BrakeRules } from '../../../brake/rules.ts';
import { clientTitle } from '../../../clients/index.ts';
import { formatDuration, SECOND_MS } from '../../../core/units.ts';
import type { Tick } from '../../../history/recorder.ts';
import { type AgentCommand, findCommands } from '../../../protect/commands.ts';
import { candidateOf, floorBytesIn } from '../../../protect/pause/pause-step.ts';
import { findVictims } from '../../../protect/pause/victims.ts';
import { endedDeed, pausedDeed } from '../../../protect/pause/wording.ts';
import type { Deed } from '../../../protect/tell.ts';
import type { WatchedProcess } from '../../../signals/observation.ts';
import { defaultConfig } from '../../../store/config/load.ts';
import { BLOG, type PretendMachine } from './machine.ts';
import type { Player } from './player.ts';
import type { Stage } from './stage.ts';

const AGENT = clientTitle(BLOG.client);

const pidsOf = (processes: WatchedProcess[]): number[] => processes.map(({ reading }) => reading.pid);

/** Returns what applies the brake at one tick, and gives the deed that came of it. */
function brakeOn(machine: PretendMachine): (tick: Tick) => Deed | undefined {
  const rules = new BrakeRules();
  const { protect, run } = defaultConfig();
  // Without swap, a command of any size can be to blame.
  const patience = { endAfterMs: protect.endAfter, othersMs: run.maxPause, leastEndedBytes: 0 };
  return ({ observation: { at, readings, processes }, report }) => {
    const moment = { at, leftBytes: readings.memory?.availableBytes ?? 0, floorBytes: floorBytesIn(report) };
    const commands = findCommands(processes);
    let deed: Deed | undefined;
    for (const { action, key } of rules.decide(moment, commands.map(candidateOf), patience)) {
      const command = commands.find((one) => one.key === key) as AgentCommand;
      if (action === 'pause') {
        machine.keepPaused(pidsOf(command.members));
        deed = pausedDeed(command, moment);
      } else if (action === 'resume') {
        machine.keepPaused([]);
      } else if (action === 'end') {
        const victims = findVictims(command);
        machine.end(pidsOf(victims));
        deed = endedDeed(command, moment, victims);
      }
    }
    return deed;
  };
}

export async function tellProtectStory(stage: Stage, machine: PretendMachine, player: Player): Promise<void> {
  const applyBrake = brakeOn(machine);
  async function playUntilDeed(type: Deed['type']): Promise<Deed & { at: number }> {
    let deed: Deed | undefined;
    const { at } = await player.play((tick) => {
      deed = applyBrake(tick);
      return deed?.type === type;
    });
    return { ...(deed as Deed), at };
  }

  await stage.say(
    `5. You switch protect on, and go to lunch. ${AGENT} runs a test that leaks. It waits for that command, so no warning can reach it.`,
  );
  machine.startLeakingCommand();
  const paused = await playUntilDeed('paused');
  await stage.quote('Protect steps in', paused.text);

  await stage.say('6. The test gets one more turn, in case it was about to level off. It grows on.');
  const ended = await playUntilDeed('ended');
  await stage.quote('You get a notification', `mac-pressure: ${ended.notice?.title}\n${ended.text}`);
  await stage.quote(`${AGENT} reads, as its command returns`, ended.note?.text ?? '');
  await player.playFor(30 * SECOND_MS);
  const waited = formatDuration(ended.at - paused.at);
  await stage.say(`Memory came back ${waited} after the pause, and the light will follow. Only the test was lost.`);
}
