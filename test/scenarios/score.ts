// Judges a case's verdicts. A trace starts 15 minutes before time 0 and ends when the machine is harmed, or at `seconds`.
//
//   lead, by      lit without a break from this long before the end, or from this time
//   quietUntil    not lit before this time
//   red           RED at the end
//   calmsAt       the cause ends: no RED and no culprit after 2 minutes, GREEN after 18
//   actions, blame, container, file     what the first culprit must be, in 80% of the lit verdicts
//   also          groups that some culprit must name as well, at the end
//   isOne, says   the first culprit keeps one id; the words that it must have
//   mayKill       the only groups for which a kill may ever be offered
//   spare         groups that no culprit may ever list
//   settlesAt, mayWait                  a healthy case is never RED, and from then on GREEN 99% of the time, or waiting

import { replaySnapshots } from '../../src/monitor/replay.ts';
import { installedPath } from '../../src/store/installation.ts';
import { loadRules } from '../support/rules.ts';
import { play } from './machine.ts';

const SHIPPED = loadRules([installedPath('health.d')]);

const isLit = ({ light }) => light === 'YELLOW' || light === 'RED';
const mostly = (items, test) => items.length > 0 && items.filter(test).length >= 0.8 * items.length;

export async function framesOf(scenario, seed) {
  const { blame = [], container } = scenario.expect ?? {};
  let played = {};
  function* snapshots() {
    for (played of play(scenario, seed)) yield played.snapshot;
  }
  const frames = [];
  for await (const { snapshot, verdict } of replaySnapshots(snapshots(), SHIPPED)) {
    const { t, groupOf } = played;
    const due = container
      ? snapshot.docker.containers.filter((c) => c.image === container).map((c) => c.name)
      : snapshot.processes.map((p) => p.pid).filter((pid) => groupOf.get(pid) === blame[0]);
    const culprits = verdict.culprits.map(({ fix, processes, containers = [], file }) => ({
      action: fix.action,
      containers,
      file,
      groups: processes.map((p) => groupOf.get(p.pid)),
      listed: new Set([...processes.map((p) => p.pid), ...containers]),
    }));
    frames.push({ t, light: verdict.light, verdict, due, culprits });
  }
  return frames;
}

function wrongKill(frames, { blame = [], actions = [], mayKill = actions.includes('kill') ? blame : [], spare = [] }) {
  const hit = frames.flatMap((f) => f.culprits.flatMap((c) => c.groups)).find((group) => spare.includes(group));
  if (hit) return `blames "${hit}"`;
  const offered = frames.flatMap((f) => f.culprits).filter((c) => c.action === 'kill');
  const wrong = offered.flatMap((c) => c.groups).find((group) => !mayKill.includes(group));
  return wrong && `offers to kill "${wrong}"`;
}

function lateness(frames, by, { quietUntil = Number.NEGATIVE_INFINITY, red, calmsAt = Number.POSITIVE_INFINITY }) {
  const trouble = frames.filter((f) => f.t < calmsAt);
  const early = frames.find((f) => f.t < quietUntil && isLit(f));
  const dark = trouble.find((f) => f.t >= by && !isLit(f));
  const stuck = frames.find((f) => f.t > calmsAt + (f.light === 'RED' ? 120 : 1080) && f.light !== 'GREEN');
  if (early) return `lit at ${early.t} s, before ${quietUntil} s`;
  if (dark) return `${dark.light} at ${dark.t} s, due lit from ${by} s`;
  if (red && trouble.at(-1).light !== 'RED') return `not RED at ${trouble.at(-1).t} s`;
  return stuck && `still ${stuck.light} ${stuck.t - calmsAt} s after the cause ended`;
}

function wrongFix(
  frames,
  by,
  { calmsAt = Number.POSITIVE_INFINITY, blame, container, file, actions, also = [], isOne, says },
) {
  const aimed = (top) =>
    actions.includes(top?.action) &&
    (!blame || (blame.length === 0 ? top.groups.length === 0 : mostly(top.groups, (g) => blame.includes(g)))) &&
    (!container || mostly(top.containers, (name) => name.startsWith(container))) &&
    (!file || Boolean(top.file?.endsWith(file)));
  const whole = (top, due) =>
    top.action === 'close-session' || due.length === 0 || mostly(due, (d) => top.listed.has(d));
  const fits = ({ culprits: [top], due }) => aimed(top) && whole(top, due);
  const lit = frames.filter((f) => f.t >= by && f.t < calmsAt && isLit(f));
  if (!mostly(lit, fits)) {
    const miss = lit.findLast((f) => !fits(f))?.verdict.culprits[0];
    return miss ? `top fix is ${miss.fix.action} for ${miss.text}` : 'names no culprit';
  }
  const unnamed = also.find((group) => !lit.at(-1).culprits.some((c) => c.groups.includes(group)));
  const stale = frames.find((f) => f.t > calmsAt + 120 && f.culprits.length > 0);
  const firsts = lit.flatMap((f) => f.verdict.culprits.slice(0, 1));
  if (isOne && new Set(firsts.map(({ id }) => id)).size > 1) return 'the first culprit changes its id';
  if (says && !mostly(firsts, ({ text }) => says.test(text))) return `says "${firsts.at(-1).text}"`;
  if (unnamed) return `does not name "${unnamed}"`;
  return stale && `names a culprit ${stale.t - calmsAt} s after the cause ended`;
}

function falseAlarm(frames, { settlesAt = Number.NEGATIVE_INFINITY, mayWait }) {
  const judged = frames.filter((f) => f.t >= settlesAt);
  const excused = (f) => mayWait && f.light === 'YELLOW' && f.culprits[0]?.action === 'wait';
  const wrong = judged.filter((f) => f.light !== 'GREEN' && !excused(f));
  const red = frames.find((f) => f.light === 'RED');
  if (red) return `goes RED: ${red.verdict.reasons[0].text}`;
  return wrong.length > 0.01 * judged.length && `lit ${wrong.length} times: ${wrong[0].verdict.reasons[0]?.text}`;
}

/** Empty when the case holds. */
export function faultsIn(played, scenario) {
  const frames = played.filter((frame) => frame.t >= -600);
  const expect = scenario.expect ?? {};
  const by = expect.by ?? frames.at(-1).t - expect.lead;
  const faults = scenario.healthy
    ? [falseAlarm(frames, expect)]
    : [lateness(frames, by, expect), wrongFix(frames, by, expect)];
  return [...faults, wrongKill(frames, expect)].filter(Boolean);
}
