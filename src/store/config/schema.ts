import * as z from 'zod/mini';
import { admissionSections } from './sections/admission.ts';
import { fleetSections } from './sections/fleet.ts';
import { notifySections } from './sections/notify.ts';
import { sessionSections } from './sections/sessions.ts';

/** The policy of one host: `config.yaml` after its `hosts` entry has been merged in. */
export const configSchema = z.strictObject({
  ...admissionSections,
  ...sessionSections,
  ...notifySections,
  ...fleetSections,
});

/** `config.yaml` as it is typed. */
export const configFileSchema = z.extend(configSchema, { hosts: z.optional(z.record(z.string(), configSchema)) });

export type Config = z.output<typeof configSchema>;
