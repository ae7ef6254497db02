// What a script does as it is ended. Whatever its text does not show is taken to be the worst.

import { isHarmless, readCommands, showsAllSteps } from './next-steps.ts';
import type { Command } from './shell-parser.ts';

export interface Traps {
  /** It may run more than `kill` and `exit` as it ends, which can as well delete results as save them. */
  mayWork: boolean;
  /** What it does on TERM, at worst. One that `exits` may do so with 0. */
  onTerm: 'dies' | 'fails' | 'exits' | 'goes-on';
  /** Its trap for the exit does all the work that its trap for TERM would. */
  isSameOnExit: boolean;
  /** Whom it may signal as it ends. */
  kills?: 'jobs' | 'group';
  /** It has a trap for the exit that does more than print. */
  hasExitTrap: boolean;
  /** It tidies up if it gets to its end: in its trap for the exit, or by running what its trap for TERM would. */
  tidiesAtEnd: boolean;
  /** Its text shows a trap for TERM that does work. */
  tidiesOnTerm: boolean;
  goesOnAfterInterrupt: boolean;
  /** Only its trap for Ctrl-C does any work, and that then exits. */
  tidiesOnlyOnInterrupt: boolean;
}

const EXIT = /^(EXIT|0)$/i;
/** A variable may name any signal. */
const TERM = /^((SIG)?TERM|15)$|\$/i;
const INT = /^((SIG)?INT|2)$/i;
const WORST_FIRST = ['goes-on', 'exits', 'fails'] as const;

const isKill = ({ words: [name] }: Command): boolean => name === 'kill' || name === 'pkill';
const killsGroup = (command: Command): boolean =>
  isKill(command) && command.words.some((word) => word === '0' || word === '-$$');
/** A client may end every command with a trap that lists its jobs in a file. */
const isWork = (command: Command): boolean =>
  !isHarmless(command) && !isKill(command) && !['trap', 'jobs'].includes(command.words[0] ?? '');

/** With the body of each of the script's functions in place of its call. A function that is called again is left out. */
function inlined(commands: Command[], script: Command[], called = new Set<string>()): Command[] {
  return commands.flatMap((command) => {
    const [name = ''] = command.words;
    const body = script.filter(({ inFunction }) => inFunction === name);
    if (body.length === 0) return name === '}' || name === '{' ? [] : command;
    return called.has(name) ? [] : inlined(body, script, called.add(name));
  });
}

/** Only its last command counts: an `exit` before that may be skipped. */
function endOf(action: Command[]): Traps['onTerm'] {
  const last = action.at(-1);
  if (last?.words[0] === 'exit') return Number(last.words[1]) % 256 > 0 ? 'fails' : 'exits';
  const resets = action.some(({ words }) => words[0] === 'trap');
  return last && resets && (killsGroup(last) || (isKill(last) && last.words.includes('$$'))) ? 'fails' : 'goes-on';
}

/** `text` is '' where it is not known. `mayHandleTerm` is the kernel's word, which only clears what the text hides. */
export function readTraps(text: string, mayHandleTerm: boolean): Traps {
  const script = readCommands(text);
  const isHidden = mayHandleTerm && !showsAllSteps(text, script);
  const traps = script.flatMap(({ words }) => {
    const [name, code = '-', ...events] = words.filter((word) => word !== '--');
    return name === 'trap' && code !== '-' ? { code, events, action: inlined(readCommands(code), script) } : [];
  });
  const trapsFor = (event: RegExp): typeof traps => traps.filter(({ events }) => events.some((one) => event.test(one)));
  const [onExit, onTerm] = [trapsFor(EXIT), trapsFor(TERM)];
  const all = [...onExit, ...onTerm].flatMap(({ action }) => action);
  const ends = onTerm.map(({ action }) => endOf(action));
  const isCovered = ({ code, action }: (typeof traps)[number]): boolean =>
    !action.some(isWork) || onExit.some((other) => other.code === code);
  const hasExitTrap = onExit.some(({ action }) => action.some((command) => isWork(command) || isKill(command)));
  return {
    hasExitTrap,
    goesOnAfterInterrupt: trapsFor(INT).some(({ action }) => endOf(action) === 'goes-on'),
    tidiesOnTerm: onTerm.some(({ action }) => action.some(isWork)),
    tidiesOnlyOnInterrupt:
      !all.some(isWork) && trapsFor(INT).some(({ action }) => action.some(isWork) && endOf(action) !== 'goes-on'),
    mayWork: isHidden || all.some(isWork),
    onTerm: isHidden ? 'goes-on' : (WORST_FIRST.find((end) => ends.includes(end)) ?? 'dies'),
    isSameOnExit: !isHidden && onTerm.every(isCovered),
    kills: all.some(killsGroup) ? 'group' : all.some(isKill) ? 'jobs' : undefined,
    tidiesAtEnd:
      hasExitTrap ||
      onTerm.some(({ code }) => script.some((command) => isWork(command) && command.words.join(' ') === code)),
  };
}

export const mayAct = ({ mayWork, kills }: Traps): boolean => mayWork || !!kills;

/** For a script that must not hear TERM. No script traps this one, and bash still runs its trap for the exit as it dies. */
export const UNTRAPPED_SIGNAL = 'SIGVTALRM';
