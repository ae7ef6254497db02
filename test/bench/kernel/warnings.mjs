// How early the light warns of an OOM kill, and whether its fix works.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { STORIES } from './guest/stories.cjs';
import { outcomeOf } from './outcome.mjs';

const FIXTURES = fileURLToPath(new URL('../../fixtures/traces', import.meta.url));
const RAM_MIB = 640;

export const WARNING_RUNS = Object.entries(STORIES).flatMap(([name, story]) =>
  (story.fix ? ['ignore', 'follow'] : ['ignore']).map((conduct) => ({ name, way: conduct, story })),
);

function judge({ story, way: conduct }, outcome) {
  const { oomSeconds, litLeadSeconds, redLeadSeconds, fixSeconds, watchedSeconds, lastLight } = outcome;
  const culprit = `first culprit ${outcome.isCulpritRight ? 'right' : 'WRONG'}`;
  const end = oomSeconds ? `OOM kill at ${oomSeconds} s` : `no OOM kill in ${watchedSeconds} s`;
  if (!story.fix) return [outcome.stayedGreen && !oomSeconds, `${outcome.stayedGreen ? 'GREEN' : 'LIT'}, ${end}`];
  if (conduct === 'follow') {
    const fix = fixSeconds ? `${story.fix} done ${fixSeconds} s after RED` : 'NO FIX';
    return [outcome.isCulpritRight && fixSeconds && !oomSeconds, `${culprit}, ${fix}, ${end}, then ${lastLight}`];
  }
  const leads = `lit ${litLeadSeconds ?? 0} s and RED ${redLeadSeconds ?? 0} s before it`;
  return [outcome.isCulpritRight && redLeadSeconds > 0, `${end}, ${leads}, ${culprit}`];
}

function record(label, { events, snapshots }) {
  const lines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join('');
  writeFileSync(join(FIXTURES, `${label}.jsonl.gz`), gzipSync(lines(snapshots), { level: 9 }));
  writeFileSync(join(FIXTURES, `${label}.events.jsonl`), lines(events.filter(({ event }) => event !== 'light')));
}

/** Prints a line for each run. Returns whether all met their targets. */
export async function showWarnings(runs, play, isRecording) {
  let isAllMet = true;
  for (const run of runs) {
    const { name, way, story } = run;
    const { events, trace } = await play(run, { ramMib: RAM_MIB, swapMib: story.swapMib }, { conduct: way });
    const ended = events.find(({ event }) => event === 'ended');
    const snapshots = trace.map((line) => JSON.parse(line)).filter(({ at }) => at <= ended.at);
    const [isMet, text] = judge(run, outcomeOf(events, story));
    const gapsMs = snapshots.slice(1).map(({ at }, n) => at - snapshots[n].at);
    const gap = `longest gap between snapshots ${(Math.max(...gapsMs) / 1000).toFixed(1)} s`;
    console.log(`${isMet ? 'met   ' : 'MISSED'} ${name}:${way}: ${text}; ${gap}`);
    isAllMet &&= isMet;
    if (isRecording) record(`${name}-${way}`, { events, snapshots });
  }
  return isAllMet;
}
