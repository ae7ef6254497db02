import * as z from 'zod/mini';
import { MINUTE_MS } from '../../../core/units.ts';
import { duration } from '../../yaml/values.ts';

const error = 'use a list of a program and its arguments, such as [my-notifier, --loud]';

/** The `notify` section. */
export const notifySections = {
  notify: z.prefault(
    z.strictObject({
      enabled: z._default(z.boolean(), true),
      command: z.optional(z.array(z.string(), { error }).check(z.refine(([program]) => Boolean(program), { error }))),
      /** How long GREEN must hold before the person hears of it. */
      settle: z._default(duration, MINUTE_MS),
    }),
    {},
  ),
};
