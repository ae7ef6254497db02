// What may die with a process without a signal of ours: by its trap, its handler, or the closing of its terminal.

import type { ProcessReading } from '../core/snapshot.ts';
import { findProgram, isOurProgram } from '../programs/catalogue.ts';
import { mayAct } from '../programs/shell/traps.ts';
import { type Effect, withFate } from './effects.ts';
import { childrenOf, type Scene } from './scene.ts';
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

/** Whatever handles TERM may pass it on to what it started, and `timeout` does to its whole group, be they kept or not. */
function keptButSignalledBy(scene: Scene, target: ProcessReading): ProcessReading[] {
  const { look, tree } = scene;
  if (!look.mayHandleTerm(target.pid)) return [];
  const group =
    findProgram(target.name)?.tool === 'timeout' ? look.processes.filter(({ pgid }) => pgid === target.pid) : [];
  const reached =
    target.kind === 'shell'
      ? killedByTrap(scene, readShell(look, target))
      : [...tree.withDescendants(tree.childrenOf(target)), ...group];
  return reached.filter(
    ({ pid, uid, name }) => look.protectedPids.has(pid) && uid === target.uid && !isOurProgram(name),
  );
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
  const effects: Effect[] = [];
  // What a script takes with it depends on the choice, and comes below.
  const scripts = new Set(withFate(known, 'script').map(({ pid }) => pid));
  const stages = new Set(withFate(known, 'writer', 'reader').map(({ pid }) => pid));
  for (const one of [...going].filter(({ pid }) => !scripts.has(pid))) {
    const dying = [...hungUpWith(scene, one), ...(targets.includes(one) ? keptButSignalledBy(scene, one) : [])];
    const others = dying.filter(({ pid }) => !stages.has(pid) || look.protectedPids.has(pid));
    effects.push(...others.map((other): Effect => ({ ...other, fate: 'doomed', isFar: far.has(one) })));
  }
  const named = [...tree.withDescendants(targets), ...withFate([...known, ...effects], 'writer', 'reader', 'doomed')];
  const namedPids = new Set(named.map(({ pid }) => pid));
  for (const script of withFate(known, 'script')) {
    const atRisk = atRiskWith(scene, script as Script).filter(({ pid }) => !namedPids.has(pid));
    effects.push(...atRisk.map((one): Effect => ({ ...one, fate: 'endangered', isFar: script.isFar })));
  }
  return effects;
}
