import * as z from 'zod/mini';
import { duration, size } from '../../model/config/values.ts';
import { CLIENTS } from '../../model/snapshot.ts';

const text = z.string().check(z.regex(/\S/, { error: 'use text that is not blank' }));
const words = z.array(z.string());
/** A line for the shell, or a program and its arguments. */
export const commandSchema = z.union([text, words.check(z.minLength(1))]);

const common = {
  name: z.optional(text),
  cwd: z.optional(text),
  memory: z.optional(size),
  maxMemory: z.optional(size),
  deadline: z.optional(duration.check(z.refine((ms) => ms > 0, { error: 'use a duration above 0' }))),
};

export const commandJobSchema = z.strictObject({ command: commandSchema, ...common });

export const agentJobSchema = z.strictObject({
  prompt: text,
  ...common,
  client: z._default(z.enum(CLIENTS), 'claude'),
  allowedTools: z._default(z.union([text, z.array(text)]), ['Read', 'Grep', 'Glob']),
  maxTurns: z.optional(z.int().check(z.minimum(1))),
  model: z.optional(text),
  permissionMode: z._default(z.enum(['dontAsk', 'bypassPermissions']), 'dontAsk'),
  args: z._default(words, []),
});

export type CommandEntry = z.output<typeof commandJobSchema>;
export type AgentEntry = z.output<typeof agentJobSchema>;
