import * as z from 'zod/mini';
import { CLIENT_IDS } from '../../clients/index.ts';
import { countFrom, duration, size } from '../../store/yaml/values.ts';

const text = z.string().check(z.regex(/\S/, { error: 'use text that is not blank' }));
const words = z.array(z.string());
/** A line for the shell, or a program and its arguments. */
export const commandSchema = z.union([text, words.check(z.minLength(1))]);

/** Only a job with a prompt may have these. */
export const agentKeys = {
  client: z.optional(z.enum(CLIENT_IDS)),
  allowedTools: z.optional(z.union([text, z.array(text)])),
  maxTurns: z.optional(countFrom(1)),
  model: z.optional(text),
  permissionMode: z.optional(z.enum(['dontAsk', 'bypassPermissions'])),
  args: z.optional(words),
};

export const jobSchema = z.strictObject({
  command: z.optional(commandSchema),
  prompt: z.optional(text),
  name: z.optional(text),
  cwd: z.optional(text),
  memory: z.optional(size),
  maxMemory: z.optional(size),
  deadline: z.optional(duration.check(z.refine((ms) => ms > 0, { error: 'use a duration above 0' }))),
  repeatable: z.optional(z.boolean()),
  ...agentKeys,
});

export type JobEntry = z.output<typeof jobSchema>;
