import * as z from 'zod/mini';

/** The `notify` section. */
export const notifySections = {
  notify: z.prefault(z.strictObject({ command: z.optional(z.array(z.string()).check(z.minLength(1))) }), {}),
};
