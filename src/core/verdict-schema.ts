// The source of schemas/verdict.schema.json. Readers check a verdict by hand, which starts faster.
import * as z from 'zod/mini';
import { ACTION_NAMES } from './fix.ts';
import { LIGHTS, RESOURCES, type Verdict } from './verdict.ts';

const text = z.string();
/** Core does not know the clients. Their ids are put in when the JSON schema is written. */
export const clientId = z.string();
const light = z.enum(LIGHTS);
const time = z.number().register(z.globalRegistry, { description: 'Milliseconds since the epoch' });

const processes = z.array(
  z.object({
    pid: z.int(),
    startedAt: time,
    name: text,
    identity: z.optional(text),
    innerSession: z.optional(z.int()),
    ownerGuessed: z.optional(z.boolean()),
    protected: z.optional(z.boolean()),
  }),
);

const reason = z.object({
  alert: text,
  resource: z.enum([...RESOURCES, 'other']),
  light: z.enum(['YELLOW', 'RED']),
  text,
  advice: z.optional(text),
  recovering: z.optional(z.boolean()),
});

const culprit = z.object({
  id: text,
  resource: z.enum(RESOURCES),
  text,
  fix: z.object({
    action: z.enum(ACTION_NAMES),
    text,
    personText: z.optional(text),
    command: z.optional(text),
    killWithConsent: z.optional(z.boolean()),
  }),
  processes,
  owner: z.optional(
    z.object({
      pid: z.int(),
      thread: z.optional(text),
      startedAt: z.optional(time),
      client: z.optional(clientId),
      project: z.optional(text),
      ended: z.boolean(),
    }),
  ),
  freesBytes: z.optional(z.number()),
  containers: z.optional(z.array(text)),
  file: z.optional(text),
});

export const verdictSchema = z.object({
  v: z.literal(1),
  light,
  at: time,
  expiresAt: time,
  engine: z.enum(['netdata', 'builtin']),
  source: z.enum(['live', 'trace']),
  reasons: z.array(reason),
  culprits: z.array(culprit),
  blind: z.array(text),
  fault: z.optional(z.object({ cause: text, mend: text })),
  lastLight: z.optional(light),
  silenced: z.optional(
    z.object({
      snoozed: z.array(z.object({ alert: text, until: time, light: z.optional(z.enum(['YELLOW', 'RED'])) })),
      kept: processes,
    }),
  ),
  off: z.optional(z.boolean()),
  notices: z.optional(z.array(text)),
  room: z.optional(
    z.object({ ramBytes: z.number(), availableBytes: z.number(), cores: z.number(), load1: z.optional(z.number()) }),
  ),
  change: z.optional(z.number()),
  hostname: z.optional(text),
} satisfies { [Field in keyof Verdict]-?: z.ZodMiniType<Verdict[Field]> });
