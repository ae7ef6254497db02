// What a subcommand, or a word in the name of a project's script, says: the process's kind and the command's weight.
// The two differ on purpose: a wrong weight only delays a command, but a test may be ended unasked.
import type { ProcessKind } from '../core/kinds.ts';

interface Verb {
  kind?: ProcessKind;
  /** A project's script of this name counts as a test, but may run anything: see the catalogue's `runsTasks`. */
  isTestScript?: boolean;
  /** As a word in the name of a script or target. Which of a tool's own subcommands are heavy, its row says. */
  isHeavy?: boolean;
  /** It makes the whole name light if it comes first, as in `clean:build`. */
  isChore?: boolean;
}

const ROWS: [string, Verb][] = [
  ['test', { kind: 'test', isTestScript: true, isHeavy: true }],
  ['nextest', { kind: 'test' }],
  ['tests e2e coverage', { isTestScript: true, isHeavy: true }],
  ['t jest vitest mocha ava', { isTestScript: true }],
  ['build compile bench check typecheck install ci', { kind: 'build', isHeavy: true }],
  ['b buildx lint clippy vet doc i add sync publish', { kind: 'build' }],
  ['dev start serve storybook', { kind: 'server', isHeavy: true }],
  ['server s runserver preview watch', { kind: 'server' }],
  ['rebuild bundle package assemble dist release bootstrap tsc', { isHeavy: true }],
  ['spec integration benchmark verify train', { isHeavy: true }],
  ['clean format fmt stop help', { isChore: true }],
];

const VERBS = new Map(ROWS.flatMap(([words, verb]) => words.split(' ').map((word) => [word, verb] as const)));

/** `build:web` is a build. But only a script, and no tool's subcommand, is a test with more to its name. */
export function kindOfVerb(name: string, isScript = false): ProcessKind | undefined {
  if (name.endsWith(':watch')) return 'server';
  const { kind, isTestScript } = VERBS.get(name.split(':', 1)[0] ?? '') ?? {};
  if (isScript && isTestScript) return 'test';
  return kind === 'test' && name.includes(':') ? undefined : kind;
}

/** A script or target is judged by the words of its name: `test:unit`, `run-tests.sh`, `assembleDebug`. */
export function isHeavyTask(name: string): boolean {
  const verbs = name.split(/[^a-zA-Z0-9]+|(?<=[a-z])(?=[A-Z])/).map((word) => VERBS.get(word.toLowerCase()));
  return !verbs[0]?.isChore && verbs.some((verb) => verb?.isHeavy);
}
