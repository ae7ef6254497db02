import * as z from 'zod/mini';
import { PROCESS_KINDS } from './snapshot.ts';

const amount = z.number().check(z.minimum(0));
const positive = z.number().check(z.positive());
/** `null` in a field means what leaving it out does. */
const maybe = <Schema extends z.ZodMiniType>(schema: Schema) =>
  z.pipe(
    z.nullish(schema),
    z.transform((value) => value ?? undefined),
  );
const limit = z.nullish(z.object({ used: amount, max: amount }));

export const processSchema = z.object({
  pid: z.int(),
  ppid: z.int(),
  pgid: maybe(z.int()),
  uid: z.int(),
  startedAt: z.number(),
  name: z.string(),
  identity: maybe(z.string()),
  cpuSeconds: amount,
  memoryBytes: amount,
  kind: z._default(z.enum(PROCESS_KINDS), 'other'),
  tool: maybe(z.string()),
  owner: maybe(z.int()),
  thread: maybe(z.string()),
  ownerGuessed: maybe(z.boolean()),
  detached: maybe(z.boolean()),
  listens: maybe(z.boolean()),
  ioBytes: maybe(amount),
  hasInput: maybe(z.boolean()),
  isScript: maybe(z.boolean()),
  ptys: maybe(amount),
  zombie: maybe(z.boolean()),
});

/** One line of a trace. Its processes are left to `processSchema`, so that a reader can skip the plainly sound ones. */
export const snapshotSchema = z.object({
  v: z.literal(1),
  at: amount,
  host: z.object({ os: z.enum(['darwin', 'linux']), cores: positive, ramBytes: positive, uid: z.int() }),
  cpu: z.nullish(z.object({ busySeconds: amount, load1: maybe(amount) })),
  memory: z.nullish(
    z.object({
      usedBytes: amount,
      availableBytes: z.number(),
      wiredBytes: maybe(amount),
      compressedBytes: maybe(amount),
      swapUsedBytes: maybe(amount),
      swapFreeBytes: maybe(amount),
      swapInBytes: maybe(amount),
      swapOutBytes: maybe(amount),
      pressureLevel: maybe(amount),
      stallSeconds: maybe(amount),
      ioStallSeconds: maybe(amount),
    }),
  ),
  disk: z.nullish(z.object({ totalBytes: amount, freeBytes: amount })),
  limits: z.nullish(z.object({ processes: limit, ptys: limit })),
  processes: z.nullish(z.custom<unknown[]>(Array.isArray, 'expected a list')),
  sessions: z.nullish(
    z.array(
      z.object({
        pid: z.int(),
        thread: maybe(z.string()),
        client: z.string(),
        project: maybe(z.string()),
        lastActiveAt: maybe(amount),
      }),
    ),
  ),
  docker: z.nullish(
    z.object({
      vmBytes: maybe(amount),
      containers: z.array(
        z.object({
          name: z.string(),
          image: maybe(z.string()),
          memoryBytes: maybe(amount),
          cpuSeconds: maybe(amount),
          restarts: maybe(amount),
        }),
      ),
    }),
  ),
  files: z.nullish(
    z.array(z.object({ path: z.string(), bytes: amount, writer: maybe(z.int()), deleted: maybe(z.boolean()) })),
  ),
});
