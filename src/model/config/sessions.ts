import * as z from 'zod/mini';

/** The `continuity` section. */
export const sessionSections = {
  continuity: z.prefault(z.strictObject({ enabled: z._default(z.boolean(), false) }), {}),
};
