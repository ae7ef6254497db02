// The processes around a kill, and what each of them is by itself.

import { isSandboxInit } from '../clients/recognise.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { splitTitle } from '../process/launch.ts';
import type { ProcessTree } from '../process/tree.ts';
import { findProgram, isCheapToRedo, isStarter, isWrapper } from '../programs/catalogue.ts';
import { classify } from '../programs/classify.ts';
import { isPassive } from '../signals/disposable.ts';
import type { Effect, Fate } from './effects.ts';
import type { Look } from './look.ts';
import type { Script } from './script.ts';

/** The look, and the processes that are so far known to end. */
export interface Scene {
  look: Look;
  tree: ProcessTree<ProcessReading>;
  going: Set<ProcessReading>;
}

export const fated = (fate: Fate, some: ProcessReading[]): Effect[] => some.map((one) => ({ ...one, fate }));

export const childrenOf = (tree: Scene['tree'], { pid }: Script): ProcessReading[] =>
  tree.childrenOf(tree.get(pid) as ProcessReading);

/** To `find`, a command that fails only says no, and with one of these it may act on that. */
const ACTS_ON_NO = /^(!|-not|-or?|,|\+)$/;

/** A reading's kind and tool may be inherited, so the program itself is asked. */
export function asItself({ argvOf }: Look, one: ProcessReading): ProcessReading {
  const argv = argvOf(one.pid);
  // npm puts a title in place of its arguments.
  const { kind, tool } = classify({ executable: '', argv: argv.length === 1 ? splitTitle(argv.join(), '') : argv });
  return { ...one, kind, tool };
}

/** A `wrapper` runs one command. A `runner` runs several, and by design goes no further with one that has failed. */
export function roleOf(look: Look, one: ProcessReading): 'wrapper' | 'runner' | 'test' | 'program' {
  const own = asItself(look, one);
  const isSearch = findProgram(own.name)?.kind === 'search';
  if (isSearch && look.argvOf(one.pid).some((word) => ACTS_ON_NO.test(word))) return 'program';
  if (own.kind === 'build' || findProgram(own.name)?.runsMany) return 'runner';
  if (own.kind === 'other' && isStarter(own.tool)) return 'runner';
  if (isSandboxInit(own.name) || isWrapper(own.name) || (own.kind === 'other' && isPassive(own))) return 'wrapper';
  return own.kind === 'test' ? 'test' : 'program';
}

/** A compiler, test or search never passes off its end as success, and saves nothing that a new run would not. */
export const isPlainTool = (look: Look, one: ProcessReading): boolean => isCheapToRedo(asItself(look, one));
