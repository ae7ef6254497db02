// Agents that ignore every warning: with nothing, with earlyoom, and with protect.
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { MACHINE, STORIES } from './guest/unwatched/stories.cjs';
import { fastestFall, lossesOf, parseTrace } from './losses.mjs';

const TARGET = { pauseSeconds: 0.3, ramPerSecond: 0.2 };
/** By default earlyoom acts when both RAM and swap have no more than this share left. */
const EARLYOOM_SHARE = 0.1;
/** A burst's real rate is measured over this long. */
const RATE_SPAN_SECONDS = 0.5;

/** The shipped rule's sum is valid JavaScript too. */
function floorMibOf(totalMib) {
  const rules = readFileSync(new URL('../../../health.d/protect.conf', import.meta.url), 'utf8');
  const [, calc] = /alarm: mac_pressure_brake_floor\n[^#]*?calc: (.*)/.exec(rules.replaceAll('\\\n', ''));
  const floor = Number(/^#bar brake\.floor = ([\d.]+)/m.exec(rules)[1]);
  return runInNewContext(calc, { $total: totalMib, $brake: { floor } });
}

const GUARDS = {
  nothing: () => ({}),
  earlyoom: (totalMib) => ({
    signals: ['TERM', 'KILL'],
    mibAboveBar: ({ availableMib, swapMib }) =>
      Math.max(availableMib - EARLYOOM_SHARE * totalMib, swapMib - EARLYOOM_SHARE * MACHINE.swapMib),
  }),
  protect(totalMib) {
    const floorMib = floorMibOf(totalMib);
    return { signals: ['STOP'], mibAboveBar: ({ availableMib, swapMib }) => availableMib + swapMib - floorMib };
  },
};

/** A burst faster than the target only looks for the limit of protect. */
const hasTargets = ({ ramPerSecond = 0 }) => ramPerSecond <= TARGET.ramPerSecond;

export const GUARD_RUNS = Object.entries(STORIES).flatMap(([name, story]) =>
  (hasTargets(story) ? Object.keys(GUARDS) : ['protect']).map((way) => ({ name, way, story })),
);

const isSurvived = ({ oomKilled, lost }) => oomKilled.length === 0 && lost.length === 0;
const isInTime = ({ reaction }) => (reaction?.seconds ?? 0) <= TARGET.pauseSeconds;
const mark = (isMet) => (isMet ? 'met' : 'MISSED');

function counted(programs) {
  const countOf = (program) => programs.filter((other) => other === program).length;
  return [...new Set(programs)].map((name) => (countOf(name) > 1 ? `${countOf(name)} ${name}` : name)).join(', ');
}

function reactionText(reaction) {
  if (!reaction) return '';
  if (reaction.spareMib) return `${Math.round(reaction.spareMib)} MiB early`;
  return Number.isFinite(reaction.seconds) ? `${reaction.seconds.toFixed(2)} s` : 'no signal';
}

function cellsOf({ name, way, story }, losses) {
  const { oomKilled, guardKilled, lost, finishSeconds, reaction } = losses;
  const isJudged = way === 'protect' && hasTargets(story);
  const pause = reaction ? mark(isInTime(losses)) : 'not needed';
  return [
    name,
    way,
    counted(oomKilled),
    counted(guardKilled),
    lost.join(', '),
    finishSeconds === undefined ? 'never' : `${finishSeconds} s`,
    reactionText(reaction),
    isJudged ? `losses ${mark(isSurvived(losses))}, pause ${pause}` : '',
  ];
}

const HEADS = ['Story', 'Guard', 'OOM kills', 'Ended by the guard', 'Wanted work lost', 'Finished', 'Bar to signal'];
const printRow = (cells) => console.log(`| ${cells.map((cell) => cell || '-').join(' | ')} |`);

/** Prints a table in Markdown, a row as each run ends. Returns whether protect met its targets. */
export async function showGuards(runs, play) {
  if (runs.length === 0) return true;
  printRow([...HEADS, 'Targets']);
  printRow([...HEADS, 'Targets'].map(() => '---'));
  const bursts = [];
  let isAllMet = true;
  for (const run of runs) {
    const { text, events, trace } = await play(run, MACHINE, { guard: run.way });
    const totalMib = /MemTotal: +(\d+)/.exec(text)[1] / 1024;
    const record = parseTrace(trace);
    const losses = lossesOf(events, record, GUARDS[run.way](totalMib));
    printRow(cellsOf(run, losses));
    if (run.way !== 'protect') continue;
    if (hasTargets(run.story)) isAllMet &&= isSurvived(losses) && isInTime(losses);
    if (!run.story.ramPerSecond) continue;
    const beganSeconds = Number(/(\d+\.\d+)\] bench \{"event":"began"/.exec(text)[1]);
    const readings = record.readings.filter(({ seconds }) => seconds >= beganSeconds);
    const percent = Math.round((100 * fastestFall(readings, RATE_SPAN_SECONDS)) / totalMib);
    bursts.push(`${run.name} took ${percent}% of RAM a second: ${isSurvived(losses) ? 'survived' : 'NOT survived'}`);
  }
  console.log(`\nTargets of protect: no OOM kill, no wanted work lost, and a pause within ${TARGET.pauseSeconds} s.`);
  for (const line of bursts) console.log(line);
  return isAllMet;
}
