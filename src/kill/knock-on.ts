// What else a kill reaches, which no verdict shows: whatever waits for a target, and the rest of its pipeline.

import type { ProcessReading } from '../core/snapshot.ts';
import type { ListedProcess } from '../core/verdict.ts';
import { ProcessTree } from '../process/tree.ts';
import { TEXT_TOOLS } from '../programs/catalogue.ts';
import { hasMoreToDo } from '../signals/disposable.ts';
import { type Effect, type Fate, withFate } from './effects.ts';
import { findAgain, type Look } from './look.ts';
import { climb } from './parents.ts';
import { fated, isPlainTool, roleOf, type Scene } from './scene.ts';
import { readShell } from './script.ts';
import { cutOffStages, pipedChildren, substitutedEnds } from './stages.ts';
import { findUnsignalled } from './unsignalled.ts';
import { findWatchers } from './watchers.ts';

/** The fates that count only for work. */
const BYSTANDERS = new Set<Fate>(['writer', 'reader', 'doomed', 'exposed', 'endangered', 'redone']);

/** A stage may be a step of another line, as behind a named pipe, and that line would go on without it. */
function linesOfStages(scene: Scene, effects: Effect[]): Effect[] {
  const judged = new Set([
    ...[...scene.going].flatMap(({ pid, ppid }) => [pid, ppid]),
    ...effects.map(({ pid }) => pid),
  ]);
  const stages = withFate(effects, 'writer', 'reader').flatMap(({ pid, ppid }) =>
    judged.has(ppid) ? [] : (scene.tree.get(pid) ?? []),
  );
  return climb({ ...scene, going: new Set(stages) }, new Set(stages)).filter(({ pid }) => !judged.has(pid));
}

/** Adds how it takes its signal. A stage of the pipeline may be a script like any other. */
function withManner(look: Look, effect: Effect): Effect {
  if (!['script', 'reader', 'writer'].includes(effect.fate)) return effect;
  if (effect.kind === 'shell') return { ...readShell(look, effect), ...effect };
  const isOwnProgram = roleOf(look, effect) === 'program' && !isPlainTool(look, effect) && !TEXT_TOOLS.has(effect.name);
  return { ...effect, catchesTerm: isOwnProgram && look.mayHandleTerm(effect.pid) };
}

/** The outermost come first. No process has the same fate twice. */
export function findKnockOn(seen: Look, members: ListedProcess[]): Effect[] {
  const targets = findAgain(seen, members);
  if (targets.length === 0) return [];
  const tree = new ProcessTree(seen.processes);
  const look = {
    ...seen,
    pipes: [...seen.pipes, ...seen.namedPipesOf(targets), ...substitutedEnds(seen, tree, targets)],
  };
  const going = new Set(targets);
  const scene = { look, tree, going };
  const far = new Set<ProcessReading>();
  const effects = climb(scene, far);
  effects.push(...cutOffStages(scene, targets, far, withFate(effects, 'prompt')), ...pipedChildren(scene, targets));
  effects.push(...linesOfStages(scene, effects));
  const waiting = new Set(effects.map(({ pid }) => pid));
  const watchers = findWatchers(look, tree, [...going]);
  effects.push(
    ...fated(
      'unstopped',
      watchers.filter(({ pid, ppid }) => !waiting.has(pid) && !waiting.has(ppid)),
    ),
  );
  effects.push(...findUnsignalled(scene, targets, far, effects));

  const scripts = new Set(withFate(effects, 'script').map(({ pid }) => pid));
  const isWork = ({ pid, isFar }: Effect): boolean => {
    const one = tree.get(pid) as ProcessReading;
    const isGoing = going.has(one) && (isFar || !far.has(one));
    return !isGoing && (look.keptPids.has(pid) || (one.kind !== 'search' && hasMoreToDo(one, look.processes)));
  };
  const found = new Map<string, Effect>();
  const readsOn = ({ fate, pid }: Effect): boolean =>
    fate === 'reader' && targets.every((target) => look.hasChosenToIgnoreCtrlC?.(pid, target.pid));
  for (const effect of effects) {
    const { fate, pid, isFar } = effect;
    if (BYSTANDERS.has(fate) ? !isWork(effect) : fate === 'failing' && scripts.has(pid)) continue;
    const judged: Effect = readsOn(effect) ? { ...effect, fate: 'finishing' } : withManner(look, effect);
    if (!isFar || !found.has(`${fate} ${pid}`)) found.set(`${fate} ${pid}`, judged);
  }
  return [...found.values()].sort((a, b) => a.startedAt - b.startedAt || a.pid - b.pid);
}
