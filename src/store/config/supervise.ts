// The `supervise` section of config.yaml.
import * as z from 'zod/mini';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { countFrom, duration, durationWithin } from '../yaml/values.ts';

const word = z.string().check(z.refine((value) => !value.includes('\0'), { error: 'use no NUL character' }));
const text = word.check(z.minLength(1));

const COMMAND_ADVICE = 'use a list of words, such as [my-agent, --model, large]; no shell reads it';

/** A list, or one line of plain words. A line that would need a shell is refused, not misread. */
const command = z.pipe(
  z.union(
    [
      z.array(word).check(z.minLength(1, { error: COMMAND_ADVICE })),
      z.string().check(z.regex(/^\s*[\w./~-][\w./@:+-]*(\s+[\w./@:=,+-]+)*\s*$/, { error: COMMAND_ADVICE })),
    ],
    { error: COMMAND_ADVICE },
  ),
  z.transform((value) => (typeof value === 'string' ? value.trim().split(/\s+/) : value)),
);

const TIER_ADVICE = 'use a whole number from 1, which is shed first, or keep';
const tier = z.union([z.int().check(z.minimum(1, { error: TIER_ADVICE })), z.literal('keep')], { error: TIER_ADVICE });

const program = {
  command,
  cwd: z.optional(text),
  envFile: z.optional(text),
  heartbeat: z.optional(text),
  staleAfter: z.optional(duration),
  repeatable: z.optional(z.boolean()),
};

const agent = z.strictObject({
  ...program,
  tier: z.optional(tier),
  prompt: z.optional(text.check(z.maxLength(20_000))),
  promptVia: z._default(z.enum(['argument', 'stdin', 'file']), 'argument'),
  inbox: z.optional(text),
});

const service = z.strictObject({ ...program, tier: z._default(tier, 'keep') });

/** A name becomes a folder and a tmux session, so its alphabet means nothing to either, or to a shell. */
function byName<Entry extends z.ZodMiniType>(entry: Entry) {
  const entries = z.record(z.string(), entry).check((context) => {
    for (const name of Object.keys(context.value).filter((key) => !/^[a-z\d][\w-]{0,39}$/i.test(key))) {
      const message = 'name it with at most 40 letters, digits, - and _, starting with a letter or digit';
      context.issues.push({ code: 'custom', path: [name], input: name, message });
    }
  });
  return z.prefault(entries, {} as z.input<typeof entries>);
}

export const superviseSchema = z
  .strictObject({
    agents: byName(agent),
    services: byName(service),
    checkEvery: z._default(durationWithin('50ms', '2m'), 30 * SECOND_MS),
    staleAfter: z._default(duration, 15 * MINUTE_MS),
    staleChecks: z._default(countFrom(1), 5),
    backoff: z._default(duration, 30 * SECOND_MS),
    maxBackoff: z._default(duration, 10 * MINUTE_MS),
    maxRestarts: z._default(countFrom(0), 5),
    stableAfter: z._default(duration, 10 * MINUTE_MS),
    startGap: z._default(duration, 30 * SECOND_MS),
    shedAt: z._default(z.enum(['red', 'yellow', 'never']), 'red'),
    shedGap: z._default(duration, 30 * SECOND_MS),
    stopGrace: z._default(duration, 90 * SECOND_MS),
  })
  .check((context) => {
    const seen = new Set<string>();
    for (const kind of ['agents', 'services'] as const) {
      for (const name of Object.keys(context.value[kind])) {
        // A Mac's file names ignore letter case.
        if (seen.has(name.toLowerCase())) {
          const message = 'another agent or service has this name; rename one';
          context.issues.push({ code: 'custom', path: [kind, name], input: name, message });
        }
        seen.add(name.toLowerCase());
      }
    }
  });
