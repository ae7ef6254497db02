import * as z from 'zod/mini';
import { DAY_MS, GiB, MINUTE_MS, MiB } from '../../../core/units.ts';
import { duration, size } from '../../yaml/values.ts';
import { superviseSection } from './supervise.ts';

/** The `sessions`, `continuity` and `supervise` sections. */
export const sessionSections = {
  sessions: z.prefault(
    z.strictObject({
      /** Without it, the number follows the machine's RAM. */
      max: z.optional(z.int().check(z.minimum(1))),
      compactAfter: z._default(duration, 90 * MINUTE_MS),
      leakPerHour: z._default(size, 500 * MiB),
      heavyMcp: z._default(size, 300 * MiB),
      large: z._default(size, GiB),
      agentsMayClose: z._default(z.boolean(), false),
    }),
    {},
  ),
  continuity: z.prefault(
    z.strictObject({
      enabled: z._default(z.boolean(), false),
      pickUpWithin: z._default(duration, 3 * DAY_MS),
      keepFor: z._default(duration, 30 * DAY_MS),
      maxSize: z._default(size, 20 * MiB),
    }),
    {},
  ),
  supervise: superviseSection,
};
