// Docker's Engine API: how it is asked, and the little that is kept of each answer.
import * as z from 'zod/mini';
import { lenient } from '../../core/lenient.ts';
import { CONTAINER_NAME_LIMIT, safeName } from '../../core/safe-text.ts';
import type { ContainerReading } from '../../core/snapshot.ts';
import { MiB } from '../../core/units.ts';
import { requestJson } from '../../store/http.ts';

/** The parsed answer, or `undefined` for a container that has gone since it was listed. */
export type AskDocker = (socketPath: string, path: string) => Promise<unknown>;

export async function askDocker(socketPath: string, path: string, timeoutMs = 5000): Promise<unknown> {
  const { status, json } = await requestJson({ socketPath }, path, { timeoutMs, maxBytes: 16 * MiB });
  if (status === 404 || status === 409) return undefined;
  if (status !== 200 || json === undefined) throw new Error(`Docker answered with status ${status} and no usable JSON`);
  return json;
}

// Podman and other engines differ in details, and one odd field must not cost the rest.
const text = lenient(z.string());
const amount = lenient(z.number().check(z.gte(0)));

const listSchema = z.array(
  z.object({
    // It becomes part of a request's path.
    Id: z.string().check(z.regex(/^[\w.-]{1,128}$/)),
    Names: lenient(z.array(text)),
    Image: text,
    State: text,
    Status: text,
  }),
);

const statsSchema = z.object({
  memory_stats: z.object({
    usage: amount,
    stats: lenient(z.object({ total_inactive_file: amount, inactive_file: amount })),
  }),
  cpu_stats: lenient(z.object({ cpu_usage: z.object({ total_usage: amount }) })),
});

/** The rest of this answer holds the container's environment. */
const inspectionSchema = z.object({
  RestartCount: amount,
  HostConfig: lenient(
    z.object({ AutoRemove: lenient(z.boolean()), Tmpfs: lenient(z.record(z.string(), z.unknown())) }),
  ),
  Mounts: lenient(z.array(z.object({ Type: text, Name: text }))),
});
const tmpfsVolumeSchema = z.object({ Options: z.object({ type: z.literal('tmpfs') }) });
const infoSchema = z.object({ MemTotal: amount });

export interface ListedContainer {
  id: string;
  name: string;
  image?: string;
  isRunning: boolean;
  /** It is restarting or has only just come up, so its restart count may have moved. */
  isUnsteady: boolean;
}

/** Without its registry, path and digest. */
function imageName(image: string): string {
  return safeName(image.startsWith('sha256:') ? image.slice(7, 19) : (image.split('@')[0]?.split('/').at(-1) ?? ''));
}

export function parseContainerList(answer: unknown): ListedContainer[] {
  if (!Array.isArray(answer)) throw new Error('Docker gave no list of containers');
  const containers = listSchema.safeParse(answer).data;
  if (!containers) throw new Error('Docker listed a container without an id');
  return containers.map(({ Id: id, Names: names, Image: image, State: state, Status: status = '' }) => {
    // A linked container is also listed under `/other/alias`.
    const name = names?.find((each) => each !== undefined && each.lastIndexOf('/') <= 0);
    return {
      id,
      name: safeName(name?.replace(/^\//, '') ?? id.slice(0, 12), CONTAINER_NAME_LIMIT),
      image: image === undefined ? undefined : imageName(image),
      isRunning: state === 'running' || state === 'paused',
      isUnsteady: state === 'restarting' || status.includes('second'),
    };
  });
}

/** As `docker stats` counts it: without the file cache that is not in use. */
export function parseStats(answer: unknown): Pick<ContainerReading, 'memoryBytes' | 'cpuSeconds'> {
  const { memory_stats: memory, cpu_stats: cpu } = statsSchema.safeParse(answer).data ?? {};
  if (memory?.usage === undefined) return {};
  const { usage, stats } = memory;
  const cache = stats?.total_inactive_file ?? stats?.inactive_file ?? 0;
  const nanoseconds = cpu?.cpu_usage.total_usage;
  return { memoryBytes: cache < usage ? usage - cache : usage, cpuSeconds: nanoseconds && nanoseconds / 1e9 };
}

export function parseInspection(answer: unknown): Pick<ContainerReading, 'restarts' | 'stopDeletes'> {
  const { RestartCount: restarts, HostConfig: config, Mounts: mounts } = inspectionSchema.safeParse(answer).data ?? {};
  // `--tmpfs` shows in the one place, and `--mount type=tmpfs` in the other.
  const hasTmpfs = Object.keys(config?.Tmpfs ?? {}).length > 0 || !!mounts?.some(({ Type }) => Type === 'tmpfs');
  return { restarts, stopDeletes: hasTmpfs || config?.AutoRemove };
}

/** A named volume may be a tmpfs too, which only its own inspection shows. */
export async function hasTmpfsVolume(inspection: unknown, ask: (path: string) => Promise<unknown>): Promise<boolean> {
  for (const { Type: type, Name: name } of inspectionSchema.safeParse(inspection).data?.Mounts ?? []) {
    if (
      type === 'volume' &&
      name &&
      tmpfsVolumeSchema.safeParse(await ask(`/volumes/${encodeURIComponent(name)}`)).success
    )
      return true;
  }
  return false;
}

export const parseVmBytes = (answer: unknown): number | undefined =>
  infoSchema.safeParse(answer).data?.MemTotal || undefined;
