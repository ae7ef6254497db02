// Every setting of config.yaml, with its default. After a change here run `npm run schemas`: the loader learns how
// keys and values may be typed from schemas/config.schema.json.
import * as z from 'zod/mini';
import { DAY_MS, GiB, MINUTE_MS, MiB, SECOND_MS } from '../../core/units.ts';
import { countFrom, duration, durationWithin, size } from '../yaml/values.ts';
import { fleetSchema } from './fleet.ts';
import { superviseSchema } from './supervise.ts';

/** A section that is left out is read as an empty one, which gives its defaults. */
const withDefaults = <Schema extends z.ZodMiniType>(schema: Schema) => z.prefault(schema, {} as z.input<Schema>);
const section = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => withDefaults(z.strictObject(shape));

/** The defaults that `--help` quotes. */
export const RUN_TIMEOUT_MS = 10 * MINUTE_MS;
export const MAX_JOBS = 3;

const aboveZero = z.number().check(z.positive());

const error = 'use a list of a program and its arguments, such as [my-notifier, --loud]';
const notifier = z.array(z.string(), { error }).check(z.refine(([program]) => Boolean(program), { error }));

/**
 * The settings of one machine, after its `hosts` entry is merged in. A size without a default here gets one from the
 * machine's RAM, where it is used.
 */
export const configSchema = z.strictObject({
  guard: section({
    mode: z._default(z.enum(['off', 'warn', 'block']), 'warn'),
    maxAgents: z._default(countFrom(0), 3),
    minAvailable: z.optional(size),
    heavyCommands: z._default(z.boolean(), false),
    agentMemory: z._default(size, 256 * MiB),
    startWithin: z._default(duration, 20 * SECOND_MS),
    maxSilence: z._default(duration, 30 * MINUTE_MS),
  }),
  run: section({
    minAvailable: z.optional(size),
    maxLoadPerCore: z._default(aboveZero, 2),
    timeout: z._default(duration, RUN_TIMEOUT_MS),
    maxOvertakes: z._default(countFrom(0), 4),
    defaultMemory: z._default(size, 512 * MiB),
    budget: z.optional(size),
    maxMemory: z.optional(size),
    stopBelow: z.optional(size),
    watchEvery: z._default(durationWithin('50ms', '3s'), SECOND_MS),
    pauseBelow: z.optional(size),
    pauseTrial: z._default(duration, 5 * SECOND_MS),
    maxPause: z._default(duration, 2 * MINUTE_MS),
    agentSettle: z._default(duration, 20 * SECOND_MS),
  }),
  protect: section({
    /** Under the five minutes for which a subagent's prompt stays cached. */
    maxHold: z._default(durationWithin('1s', '10m'), 4 * MINUTE_MS),
    unknownMemory: z.optional(size),
    endAfter: z._default(duration, 20 * SECOND_MS),
    /** Without it, no session is closed. */
    closeIdleAfter: z.optional(duration),
  }),
  batch: section({
    maxJobs: z._default(countFrom(1), MAX_JOBS),
    rampEvery: z._default(duration, 10 * SECOND_MS),
    minAvailable: z.optional(size),
    maxLoadPerCore: z._default(aboveZero, 2),
    stopUsedPercent: z._default(aboveZero.check(z.maximum(100)), 90),
    stopAvailable: z.optional(size),
    stopLoadPerCore: z._default(aboveZero, 3),
    stopLoadFor: z._default(duration, 30 * SECOND_MS),
    retries: z._default(countFrom(0), 2),
    maxTurns: z._default(countFrom(1), 30),
    agentDeadline: z.optional(duration),
  }),
  sessions: section({
    /** Without it, the number follows the machine's RAM. */
    max: z.optional(countFrom(1)),
    compactAfter: z._default(duration, 90 * MINUTE_MS),
    leakPerHour: z._default(size, 500 * MiB),
    heavyMcp: z._default(size, 300 * MiB),
    large: z._default(size, GiB),
    agentsMayClose: z._default(z.boolean(), false),
  }),
  continuity: section({
    enabled: z._default(z.boolean(), false),
    pickUpWithin: z._default(duration, 3 * DAY_MS),
    keepFor: z._default(duration, 30 * DAY_MS),
    maxSize: z._default(size, 20 * MiB),
  }),
  supervise: withDefaults(superviseSchema),
  notify: section({
    enabled: z._default(z.boolean(), true),
    command: z.optional(notifier),
    /** How long GREEN must hold before the person hears of it. */
    settle: z._default(duration, MINUTE_MS),
  }),
  fleet: withDefaults(fleetSchema),
});

export type Config = z.output<typeof configSchema>;
