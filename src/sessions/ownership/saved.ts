// Saves who owns what, which a restarted monitor or a one-off scan could not find out again: ancestry is lost with a parent.
import * as z from 'zod/mini';
import { CLIENT_IDS } from '../../clients/index.ts';
import { PROCESS_KINDS } from '../../core/kinds.ts';
import { soundEntries } from '../../core/lenient.ts';
import type { Home } from '../../store/home.ts';
import { stateFile } from '../../store/state-file.ts';
import { markedClients, marksSchema } from './marks.ts';
import { type Owner, servesOthers, type TrackedProcess } from './tracked-process.ts';

const flag = z.optional(z.boolean());
const roleSchema = z.object({
  kind: z.enum(PROCESS_KINDS),
  tool: z.optional(z.string().check(z.regex(/^[\w.-]{0,30}$/))),
});

// The fields mean what those of `Owner` and `TrackedProcess` do. `birth` is the instance id, and `legacy` the worker role.
const ownerSchema = z.object({
  pid: z.int(),
  client: z.enum(CLIENT_IDS),
  isHost: flag,
  birth: z.optional(z.string()),
  startedAt: z.number(),
  endedAt: z.optional(z.number()),
  markers: z.optional(marksSchema),
  tokens: z.array(z.string()),
});

const processSchema = z.object({
  birth: z.string(),
  role: roleSchema,
  legacy: z.optional(roleSchema),
  rolePpid: z.optional(z.int()),
  /** An index into `sessions`, which is why one bad entry there voids the file. */
  owner: z.optional(z.int()),
  thread: z.optional(z.string()),
  isGuessed: flag,
  isDetached: flag,
  mayHideNohup: flag,
  isClientsOwn: flag,
  isStranger: flag,
  isInner: flag,
});

const ownersSchema = z.catch(z.object({ sessions: z.array(ownerSchema), processes: soundEntries(processSchema) }), {
  sessions: [],
  processes: [],
});

export const ownersFile = stateFile(ownersSchema);

export type OwnersFile = z.infer<typeof ownersSchema>;

export interface SavedOwners {
  owners: Owner[];
  /** By instance id. */
  processes: Map<string, Partial<TrackedProcess>>;
}

/** A file that is missing, torn or of another version means starting afresh. */
export function loadOwners(home: Home): SavedOwners {
  const { sessions = [], processes = [] } = ownersFile.read(home.owners) ?? {};
  const owners = sessions.map(({ birth, markers, ...rest }): Owner => ({ ...rest, instanceId: birth, marks: markers }));
  const entries = processes.map(({ birth, legacy, owner = -1, ...rest }): [string, Partial<TrackedProcess>] => [
    birth,
    { ...rest, workerRole: legacy, owner: owners[owner], isOwnerFinal: true },
  ]);
  return { owners, processes: new Map(entries) };
}

/** Whatever else is known of a process can be read from it again. */
export function isWorthSaving({ owner, isStranger, marks, role, program }: TrackedProcess): boolean {
  const isMarkedStranger = !!isStranger && !!marks && markedClients(marks).length > 0;
  return !!owner || isMarkedStranger || (role.kind !== program.kind && !servesOthers(role));
}

/** The schema drops every field that it does not list, such as folders and variables. */
export function toOwnersFile(owners: Owner[], processes: TrackedProcess[]): OwnersFile {
  return ownersSchema.parse({
    sessions: owners.map((owner) => ({ ...owner, birth: owner.instanceId, markers: owner.marks })),
    processes: processes.filter(isWorthSaving).map((tracked) => ({
      ...tracked,
      birth: tracked.process.instanceId,
      legacy: tracked.workerRole,
      owner: tracked.owner && owners.indexOf(tracked.owner),
    })),
  });
}
