import * as z from 'zod/mini';

/** The `fleet` section. */
export const fleetSections = {
  fleet: z.prefault(z.strictObject({}), {}),
};
