import * as z from 'zod/mini';
import { size } from './values.ts';

/** The `guard` section. */
export const admissionSections = {
  guard: z.prefault(
    z.strictObject({
      mode: z._default(z.enum(['off', 'warn', 'block']), 'warn'),
      maxAgents: z._default(z.int().check(z.minimum(0)), 3),
      minAvailable: z.optional(size),
    }),
    {},
  ),
};
