// What `Signals` keeps over a restart of the monitor, so that slow trends need not be watched anew.
import * as z from 'zod/mini';

const points = z.array(z.tuple([z.number(), z.number()]));

export const savedSignalsSchema = z.object({
  v: z.literal(1),
  /** By what grows, and then by span. */
  machine: z.record(z.string(), z.record(z.string(), points)),
  /** The PID, the start time, and the two long averages of the size, as in `Size`. */
  processes: z.array(z.tuple([z.number(), z.number(), z.number(), z.number()])),
  sessions: z.array(
    z.object({
      pid: z.number(),
      thread: z.optional(z.string()),
      startedAt: z.optional(z.number()),
      client: z.optional(z.string()),
      project: z.optional(z.string()),
      points,
    }),
  ),
});

export type SavedSignals = z.output<typeof savedSignalsSchema>;
