import * as z from 'zod/mini';

const points = z.array(z.tuple([z.number(), z.number()]));
const growth = z.optional(z.record(z.string(), points));

const schema = z.object({
  v: z.literal(1),
  machine: z.object({ memory: growth, disk: growth }),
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

export type SavedSignals = z.output<typeof schema>;

/** `undefined` for anything else: the trends then start afresh. */
export const readSavedSignals = (saved: unknown): SavedSignals | undefined => schema.safeParse(saved).data;
