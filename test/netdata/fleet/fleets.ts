// A fleet's config and a parent's answers, for tests.
import { fleetSchema } from '../../../src/store/config/fleet.ts';

export const key = '0a1b2c3d-0000-4000-8000-00000000000f';
export const fleetOf = (fields) => fleetSchema.parse({ key, ...fields });

/** What a parent says of a machine that sent this light at this time. */
export const metrics = (light, at = Date.now()) => ({
  'mac_pressure.light': { last_updated: at / 1000, dimensions: { light: { value: light } } },
  'mac_pressure.memory': { dimensions: { available: { value: 2048 } } },
  'mac_pressure.cpu': { dimensions: { busy: { value: 12.4 } } },
});
