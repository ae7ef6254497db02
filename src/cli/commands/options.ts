// Parsers for option values. Commander turns what they throw into a usage error that names the option.
import { InvalidArgumentError } from 'commander';
import { parseDuration, parseSize, SECOND_MS } from '../../core/units.ts';

const isPlainNumber = (text: string): boolean => /^\d+(\.\d+)?$/.test(text);

function invalid(advice: string): never {
  throw new InvalidArgumentError(advice);
}

export function sizeOption(text: string): number {
  return parseSize(text) ?? invalid('Use a size such as 500MB or 4GiB.');
}

/** In milliseconds. The unit is required. */
export function durationOption(text: string): number {
  return parseDuration(text) ?? invalid('Use a duration such as 90s, 15m or 2h.');
}

/** In milliseconds. A plain number is seconds. */
export function secondsOption(text: string): number {
  return isPlainNumber(text) ? Number(text) * SECOND_MS : durationOption(text);
}

export function countOption(text: string): number {
  return /^[1-9]\d{0,8}$/.test(text) ? Number(text) : invalid('Use a whole number above 0.');
}
