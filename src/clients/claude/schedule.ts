// Tasks that Claude Code is to run later: `CronCreate`, `/loop`, wake-ups and monitors of a WebSocket. They live in
// its process, so only the transcript tells of them, and a resume brings back only some.
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/units.ts';
import { tryParseJson } from '../../store/files.ts';
import { linesFromEnd } from '../../store/lines-from-end.ts';

/** For a task whose end is not recorded. */
const LONGEST_LIFE_MS = 30 * DAY_MS;
/** A task may start a little late. */
const LATE_MS = 2 * MINUTE_MS;
/** Only lines with one of these are parsed. A deletion's result is a bare id. */
const MARKS = [
  '"humanSchedule"',
  '"scheduledFor"',
  '"toolUseResult":{"id"',
  '"session_cron_carry"',
  '"taskId"',
  '"ws":{',
];

const task = z.lazy(() =>
  z.object({
    id: lenient(z.string()),
    humanSchedule: lenient(z.string()),
    recurring: lenient(z.boolean()),
    createdAt: lenient(z.number()),
    nextFireAt: lenient(z.number()),
    maxAgeMs: lenient(z.number()),
    /** A wake-up, which replaces the one before. 0 cancels that. */
    scheduledFor: lenient(z.number()),
  }),
);

/** A monitor of a command needs no such look, since it has a process. */
const socketMonitor = z.lazy(() =>
  z.object({
    name: z.literal('Monitor'),
    input: z.object({ ws: z.object({}), timeout_ms: lenient(z.number()), persistent: lenient(z.boolean()) }),
  }),
);

const lineSchema = z.lazy(() =>
  z.object({
    timestamp: lenient(z.string()),
    /** Of a task that has been started. */
    taskId: lenient(z.string()),
    toolUseResult: lenient(task),
    message: lenient(z.object({ content: z.array(lenient(socketMonitor)) })),
    /** What `/clear` carries into the new transcript. */
    attachment: lenient(z.object({ tasks: lenient(z.array(task)), otherArmed: lenient(z.array(task)) })),
  }),
);

const endOf = ({ recurring, createdAt, nextFireAt, maxAgeMs }: z.infer<typeof task>, writtenAt: number): number =>
  (!recurring && nextFireAt) || (createdAt ?? writtenAt) + (maxAgeMs ?? LONGEST_LIFE_MS);

export function hasScheduledTask(transcript: string, now: number): boolean {
  const deleted = new Set<string | undefined>();
  const started = new Set<string | undefined>();
  const isPending = ({ id, recurring }: z.infer<typeof task>): boolean =>
    !!id && !deleted.has(id) && (!!recurring || !started.has(id));
  let wakesAt: number | undefined;
  for (const bytes of linesFromEnd(transcript, Number.POSITIVE_INFINITY)) {
    if (!MARKS.some((mark) => bytes.includes(mark))) continue;
    const line = lineSchema.safeParse(tryParseJson(bytes.toString())).data;
    const { timestamp = '', taskId, toolUseResult, message, attachment } = line ?? {};
    const writtenAt = Date.parse(timestamp) || now;
    started.add(taskId);
    wakesAt ??= toolUseResult?.scheduledFor;
    if (toolUseResult?.id && !toolUseResult.humanSchedule) deleted.add(toolUseResult.id);
    const ends = [toolUseResult, attachment?.tasks, attachment?.otherArmed]
      .flat()
      .flatMap((one) => (one && isPending(one) ? endOf(one, writtenAt) : []));
    for (const { input } of message?.content.flatMap((call) => call ?? []) ?? [])
      ends.push(writtenAt + (input.persistent ? LONGEST_LIFE_MS : (input.timeout_ms ?? HOUR_MS)));
    if (Math.max(wakesAt ?? 0, ...ends) + LATE_MS > now) return true;
  }
  return false;
}
