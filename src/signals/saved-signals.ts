// What `Signals` keeps over a restart of the monitor, so that slow trends need not be watched anew.
import * as z from 'zod/mini';
import { ownerSchema } from '../core/verdict.ts';

const points = z.array(z.tuple([z.number(), z.number()]));

/** By what grows, and then by span. */
const growth = z.record(z.string(), z.record(z.string(), points));

export const savedSignalsSchema = z.object({
  v: z.literal(1),
  machine: growth,
  volumes: z.optional(growth),
  /** The PID, the start time, and the two long averages of the size, as in `Size`. */
  processes: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])),
  sessions: z.array(z.extend(z.omit(ownerSchema, { ended: true }), { points })),
});

export type SavedSignals = z.output<typeof savedSignalsSchema>;
