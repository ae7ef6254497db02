import { safeName } from '../../core/safe-text.ts';
import type { ContainerReading } from '../../core/snapshot.ts';

export interface ListedContainer {
  id: string;
  name: string;
  image?: string;
  isRunning: boolean;
  /** It is restarting or has only just come up, so its restart count may have moved. */
  isUnsteady: boolean;
}

/** Long enough that a name still works in `docker stop`. */
const NAME_LIMIT = 128;

function at(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);
}

function amountAt(value: unknown, ...keys: string[]): number | undefined {
  const amount = at(value, ...keys);
  return typeof amount === 'number' && Number.isFinite(amount) && amount >= 0 ? amount : undefined;
}

/** Without its registry, path and digest. */
function imageName(image: unknown): string | undefined {
  if (typeof image !== 'string') return undefined;
  return safeName(image.startsWith('sha256:') ? image.slice(7, 19) : (image.split('@')[0]?.split('/').at(-1) ?? ''));
}

export function parseContainerList(answer: unknown): ListedContainer[] {
  if (!Array.isArray(answer)) throw new Error('Docker gave no list of containers');
  return answer.map((entry) => {
    const [id, names, state] = [at(entry, 'Id'), at(entry, 'Names'), at(entry, 'State')];
    if (typeof id !== 'string' || !/^[\w.-]{1,128}$/.test(id))
      throw new Error('Docker listed a container without an id');
    // A linked container is also listed under `/other/alias`.
    const name = Array.isArray(names)
      ? names.find((text) => typeof text === 'string' && text.lastIndexOf('/') <= 0)
      : undefined;
    return {
      id,
      name: safeName(name?.replace(/^\//, '') ?? id.slice(0, 12), NAME_LIMIT),
      image: imageName(at(entry, 'Image')),
      isRunning: state === 'running' || state === 'paused',
      isUnsteady: state === 'restarting' || /second/.test(JSON.stringify(at(entry, 'Status')) ?? ''),
    };
  });
}

/** As `docker stats` counts it: without the file cache that is not in use. */
export function parseStats(answer: unknown): Pick<ContainerReading, 'memoryBytes' | 'cpuSeconds'> {
  const usage = amountAt(answer, 'memory_stats', 'usage');
  if (usage === undefined) return {};
  const stats = at(answer, 'memory_stats', 'stats');
  const cache = amountAt(stats, 'total_inactive_file') ?? amountAt(stats, 'inactive_file') ?? 0;
  const nanoseconds = amountAt(answer, 'cpu_stats', 'cpu_usage', 'total_usage');
  return { memoryBytes: cache < usage ? usage - cache : usage, cpuSeconds: nanoseconds && nanoseconds / 1e9 };
}

/** The rest of that answer holds the container's environment. */
export const parseRestarts = (answer: unknown): number | undefined => amountAt(answer, 'RestartCount');

export const parseVmBytes = (answer: unknown): number | undefined => amountAt(answer, 'MemTotal') || undefined;
