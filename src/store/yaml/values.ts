// The kinds of value that config.yaml and batch files share.
import * as z from 'zod/mini';
import { parseDuration, parseSize } from '../../core/units.ts';

function withUnit(parse: (text: string) => number | undefined, example: string) {
  const read = (value: string | number): number | undefined => (String(value) === '0' ? 0 : parse(String(value)));
  const error = `use a number with a unit, such as ${example}`;
  return z.pipe(
    z
      .union([z.string(), z.number()], { error })
      .check(z.refine((value) => read(value) !== undefined, { error }))
      .register(z.globalRegistry, { description: `A number with a unit, such as ${example}` }),
    z.transform((value) => read(value) as number),
  );
}

/** Typed as `4GiB`, held as bytes. */
export const size = withUnit(parseSize, '4GiB or 500MB');

/** Typed as `15m`, held as milliseconds. */
export const duration = withUnit(parseDuration, '30s, 15m or 2h');

export function durationWithin(least: string, most: string): typeof duration {
  const isWithin = (ms: number): boolean => ms >= Number(parseDuration(least)) && ms <= Number(parseDuration(most));
  return duration.check(z.refine(isWithin, { error: `use a duration from ${least} to ${most}` }));
}

export const countFrom = (least: number) => z.int().check(z.minimum(least));
