// Reads the value of each key of a rule, other than an expression.
import type { Os } from '../../core/kinds.ts';
import { spellingAdvice } from '../../core/spelling.ts';
import { parseDuration, SECOND_MS } from '../../core/units.ts';
import { quoted, RuleProblem } from './problem.ts';
import { LOOKUP_METHODS, type Lookup, reachSeconds } from './rule.ts';

/** What our Netdata keeps, and so the furthest that a lookup can reach. */
export const MAX_LOOKBACK_SECONDS = 4 * 3600;

const SYSTEMS = new Map<string, Os[]>([
  ['linux', ['linux']],
  ['macos', ['darwin']],
  ['darwin', ['darwin']],
  ['*', ['linux', 'darwin']],
  ['freebsd', []],
  ['windows', []],
]);

const LOOKUP_FORM = 'lookup: average -5m [at -1m] unaligned of DIMENSION';

/** A plain number is seconds. */
export function parseSeconds(text: string): number {
  const seconds = /^\d+$/.test(text) ? Number(text) : (parseDuration(text) ?? Number.NaN) / SECOND_MS;
  if (Number.isInteger(seconds) && seconds >= 1 && seconds <= MAX_LOOKBACK_SECONDS) return seconds;
  throw new RuleProblem(`${quoted(text)} is not a time in whole seconds from 1s to 4h, such as 10s or 5m`);
}

function parseSecondsAgo(text = ''): number {
  if (!text.startsWith('-')) throw new RuleProblem(`expected a time in the past, such as -5m, not ${quoted(text)}`);
  return parseSeconds(text.slice(1));
}

/** `dimensions` is empty when the line names none. */
export function parseLookup(text: string): Lookup {
  const [word = '', window, ...options] = text.toLowerCase().split(' ');
  const method = LOOKUP_METHODS.find((known) => known === word);
  if (!method) throw new RuleProblem(`unknown lookup method ${quoted(word)}; ${spellingAdvice(word, LOOKUP_METHODS)}`);
  const lookup: Lookup = { method, windowSeconds: parseSecondsAgo(window), offsetSeconds: 0, dimensions: [] };
  for (let option = options.shift(); option; option = options.shift()) {
    if (option === 'at') lookup.offsetSeconds = parseSecondsAgo(options.shift());
    else if (option === 'of' && options.length > 0) lookup.dimensions = namesIn(options.splice(0).join(' '));
    else if (option !== 'unaligned') throw new RuleProblem(`${quoted(option)} is not supported; write ${LOOKUP_FORM}`);
  }
  if (reachSeconds({ lookup }) > MAX_LOOKBACK_SECONDS) {
    throw new RuleProblem('a lookup can reach back 4h at most');
  }
  return lookup;
}

function namesIn(list: string): string[] {
  return list === '*' ? [] : [...new Set(list.match(/[^ ,|]+/g))];
}

/** `undefined` when the list covers both of our systems. */
export function parseOs(text: string): Os | undefined {
  const names = text.toLowerCase().split(' ');
  const systems = new Set(names.flatMap((name) => SYSTEMS.get(name) ?? []));
  if (systems.size > 0 && names.every((name) => SYSTEMS.has(name)))
    return systems.size > 1 ? undefined : [...systems][0];
  throw new RuleProblem(`${quoted(text)} is not supported; use macos or linux, or leave the line out for both`);
}

export function parseHostLabels(text: string): Os | undefined {
  const names = /^_os ?= ?(.+)$/i.exec(text)?.[1];
  if (names) return parseOs(names);
  throw new RuleProblem(`${quoted(text)} is not supported; use _os = macos, or _os = linux`);
}

export function parseDelay(text: string): string {
  const delay = text.toLowerCase();
  if (/^(((up|down|max) \d+[smhd]?|multiplier \d+(\.\d+)?) )+$/.test(`${delay} `)) return delay;
  throw new RuleProblem(`cannot read ${quoted(text)}; write delay: up 10s down 5m multiplier 1.5 max 1h`);
}

export function parseName(text: string): string {
  const name = text.toLowerCase();
  if (/^[a-z_]\w{0,99}$/.test(name)) return name;
  throw new RuleProblem(`${quoted(text)} is not a name; use up to 100 letters, digits and _, and no digit first`);
}
