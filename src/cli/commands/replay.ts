import type { Command } from 'commander';
import { badInput } from '../../core/errors.ts';
import { verdictJson } from '../../core/verdict.ts';
import { openTrace } from '../../history/trace/read-trace.ts';
import { replaySnapshots } from '../../monitor/replay.ts';
import { movedBars, THRESHOLD_COMMAND } from '../../rules/bar-effect.ts';
import { loadRuleSet } from '../../rules/parser/load.ts';
import { tryStat } from '../../store/files.ts';
import { findHome } from '../../store/home.ts';
import { ReplayStory } from '../views/replay.ts';
import { writeAndDrain } from '../views/terminal.ts';

interface Options {
  json?: boolean;
  rules?: string;
}

async function replay(path: string, { json, rules: folder }: Options): Promise<void> {
  if (folder !== undefined && !tryStat(folder)?.isDirectory()) {
    throw badInput(`${folder}: --rules takes a folder of .conf files, and this is none`);
  }
  const story = new ReplayStory();
  const { rules, bars } = loadRuleSet(folder ?? findHome().rules);
  for await (const { verdict } of replaySnapshots(openTrace(path), rules)) {
    const text = json ? `${verdictJson(verdict)}\n` : story.tell(verdict);
    if (text) await writeAndDrain(text);
  }
  if (json) return;
  process.stdout.write(story.summary());
  for (const line of story.blindSpots()) console.error(line);
  const moved = movedBars(bars);
  if (moved) console.error(`Judged with ${moved}${folder ? '' : `; ${THRESHOLD_COMMAND} lists the bars`}.`);
}

export function define(command: Command): void {
  command
    .argument('<file>', 'a trace, or - for standard input')
    .option('--json', "print each snapshot's verdict as a line")
    .option('--rules <folder>', 'use the rules and moved bars of this folder in place of your own')
    .action(replay);
}
