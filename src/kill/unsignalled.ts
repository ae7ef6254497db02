// What may die with a process without a signal of ours: by its trap, its handler, or the closing of its terminal.

import type { ProcessReading } from '../core/snapshot.ts';
import { findProgram, isOurProgram } from '../programs/catalogue.ts';
import { mayAct } from '../programs/shell/traps.ts';
import { type Effect, withFate } from './effects.ts';
import { childrenOf, fated, isPlainTool, roleOf, type Scene } from './scene.ts';
import { readShell, type Script } from './script.ts';

export function killedByTrap({ look, tree }: Scene, script: Script): ProcessReading[] {
  const { kills } = script.traps;
  if (kills === 'group') return look.processes.filter(({ pgid }) => pgid === script.pgid);
  return kills ? childrenOf(tree, script) : [];
}

/** A terminal closes with the process that leads it, or that opened it for its child. What runs there is hung up. */
function hungUpWith({ look, tree }: Scene, one: ProcessReading): ProcessReading[] {
  return [one, ...tree.childrenOf(one)].flatMap((leader) => {
    const terminal = leader.pgid === leader.pid ? look.terminalOf(leader.pid) : undefined;
    if (terminal === undefined || terminal === look.terminalOf(leader.ppid)) return [];
    return look.processes.filter(({ pid }) => look.terminalOf(pid) === terminal && !look.ignoresHangup(pid));
  });
}

/** A trap may say whom it kills. A wrapper or runner passes TERM on to its jobs, and `timeout` to its whole group. */
function signalledBy(scene: Scene, target: ProcessReading): ProcessReading[] {
  const { look, tree } = scene;
  if (target.kind === 'shell') return killedByTrap(scene, readShell(look, target));
  if (!['wrapper', 'runner'].includes(roleOf(look, target))) return [];
  const isTimeout = findProgram(target.name)?.tool === 'timeout';
  return [...tree.childrenOf(target), ...look.processes.filter(({ pgid }) => isTimeout && pgid === target.pid)];
}

/** What the target's handler for TERM could reach, of that which no kill would signal. */
function protectedFrom(scene: Scene, target: ProcessReading): Effect[] {
  const { look, tree } = scene;
  if (!look.mayHandleTerm(target.pid)) return [];
  const isProtected = ({ pid, uid, name }: ProcessReading): boolean =>
    look.protectedPids.has(pid) && uid === target.uid && !isOurProgram(name);
  const doomed = signalledBy(scene, target).filter(isProtected);
  const below = target.kind === 'shell' ? [] : tree.withDescendants(tree.childrenOf(target));
  const exposed = below.filter((one) => isProtected(one) && !doomed.includes(one));
  return [...fated('doomed', doomed), ...fated('exposed', exposed)];
}

function atRiskWith(scene: Scene, script: Script): ProcessReading[] {
  const { tree } = scene;
  return [
    ...(mayAct(script.traps) ? tree.withDescendants(childrenOf(tree, script)) : []),
    ...killedByTrap(scene, script),
    ...hungUpWith(scene, script),
  ];
}

/** `known` are the effects that were found so far. */
export function findUnsignalled(
  scene: Scene,
  targets: ProcessReading[],
  far: Set<ProcessReading>,
  known: Effect[],
): Effect[] {
  const { look, tree, going } = scene;
  const effects = targets.flatMap((target) => protectedFrom(scene, target));
  const below = tree.withDescendants(targets);
  const stages = new Set(withFate(known, 'writer', 'reader').map(({ pid }) => pid));
  // A stage has its fate already, and a target's own compiler or test is no other work.
  const isNews = (one: ProcessReading): boolean =>
    look.protectedPids.has(one.pid) ||
    !(stages.has(one.pid) || (below.includes(one) && !one.detached && isPlainTool(look, one)));
  // What a script takes with it depends on the choice, and comes below.
  const scripts = new Set(withFate(known, 'script').map(({ pid }) => pid));
  for (const one of [...going].filter(({ pid }) => !scripts.has(pid))) {
    const hungUp = hungUpWith(scene, one).filter(isNews);
    effects.push(...hungUp.map((other): Effect => ({ ...other, fate: 'doomed', isFar: far.has(one) })));
  }
  const named = [...below, ...withFate([...known, ...effects], 'writer', 'reader', 'doomed')];
  const namedPids = new Set(named.map(({ pid }) => pid));
  for (const script of withFate(known, 'script')) {
    const atRisk = atRiskWith(scene, script as Script).filter(({ pid }) => !namedPids.has(pid));
    effects.push(...atRisk.map((one): Effect => ({ ...one, fate: 'endangered', isFar: script.isFar })));
  }
  return effects;
}
