import * as z from 'zod/mini';
import { MINUTE_MS, MiB, SECOND_MS } from '../../../core/units.ts';
import { duration, size } from '../../yaml/values.ts';

const countFrom = (least: number) => z.int().check(z.minimum(least));
const aboveZero = z.number().check(z.positive());
const watchPeriod = duration.check(
  z.refine((ms) => ms >= 50 && ms <= 3 * SECOND_MS, { error: 'use a duration from 50ms to 3s' }),
);

/** The `guard`, `run` and `batch` sections. A size that is left optional has a default that follows the RAM. */
export const admissionSections = {
  guard: z.prefault(
    z.strictObject({
      mode: z._default(z.enum(['off', 'warn', 'block']), 'warn'),
      maxAgents: z._default(countFrom(0), 3),
      minAvailable: z.optional(size),
      heavyCommands: z._default(z.boolean(), false),
      agentMemory: z._default(size, 256 * MiB),
      startWithin: z._default(duration, 20 * SECOND_MS),
      maxSilence: z._default(duration, 30 * MINUTE_MS),
    }),
    {},
  ),
  run: z.prefault(
    z.strictObject({
      minAvailable: z.optional(size),
      maxLoadPerCore: z._default(aboveZero, 2),
      timeout: z._default(duration, 10 * MINUTE_MS),
      maxOvertakes: z._default(countFrom(0), 4),
      defaultMemory: z._default(size, 512 * MiB),
      budget: z.optional(size),
      maxMemory: z.optional(size),
      stopBelow: z.optional(size),
      watchEvery: z._default(watchPeriod, SECOND_MS),
      pauseBelow: z._default(size, 500 * MiB),
      pauseTrial: z._default(duration, 5 * SECOND_MS),
      maxPause: z._default(duration, 2 * MINUTE_MS),
      agentSettle: z._default(duration, 20 * SECOND_MS),
    }),
    {},
  ),
  batch: z.prefault(
    z.strictObject({
      maxJobs: z._default(countFrom(1), 3),
      rampEvery: z._default(duration, 10 * SECOND_MS),
      minAvailable: z.optional(size),
      maxLoadPerCore: z._default(aboveZero, 2),
      stopUsedPercent: z._default(aboveZero.check(z.maximum(100)), 90),
      stopAvailable: z.optional(size),
      stopLoadPerCore: z._default(aboveZero, 3),
      stopLoadFor: z._default(duration, 30 * SECOND_MS),
      retries: z._default(countFrom(0), 2),
      maxTurns: z._default(countFrom(1), 30),
      agentDeadline: z._default(duration, 30 * MINUTE_MS),
    }),
    {},
  ),
};
