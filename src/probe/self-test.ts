import { messageOf } from '../core/errors.ts';
import { printable } from '../core/safe-text.ts';
import type { Limit, Snapshot } from '../core/snapshot.ts';
import { formatBytes, plural } from '../core/units.ts';
import { TABLES } from '../core/verdict.ts';
import type { Home } from '../store/home.ts';
import { Probe, type ProbeOptions } from './probe.ts';

interface ProbeCheck {
  probe: string;
  ok: boolean;
  /** What was read, or why nothing was. It holds no name or argument of any process. */
  detail: string;
}

const WAIT_MS = 12_000;

const ofLimit = (limit: Limit | null | undefined, what: string): string | undefined =>
  limit ? `${limit.used} of ${limit.max} ${what}` : undefined;

function pressureOf({ host: machine, memory }: Snapshot): string | undefined {
  if (!memory) return undefined;
  if (machine.os === 'darwin') return memory.pressureLevel ? `level ${memory.pressureLevel}` : undefined;
  return memory.stallSeconds === undefined
    ? 'this kernel has no PSI, so stalls are not measured'
    : 'stall times are measured';
}

function volumesOf(volumes: Snapshot['volumes']): string | undefined {
  const silent = volumes?.filter(({ totalBytes }) => totalBytes === null).length;
  return volumes ? `${volumes.length} beside the home's${silent ? `, ${silent} not answering` : ''}` : undefined;
}

/** In words, by probe. `undefined` is a probe that gave no reading. */
function summarise(snapshot: Snapshot): Record<string, string | undefined | null> {
  const { host: machine, cpu, memory, disk, volumes, limits, processes, sessions, docker, files } = snapshot;
  const seesItself = processes?.some(({ pid }) => pid === process.pid);
  return {
    cpu: cpu && plural(machine.cores, 'core'),
    memory: memory && `${formatBytes(memory.usedBytes)} of ${formatBytes(machine.ramBytes)} in use`,
    pressure: pressureOf(snapshot),
    disk: disk && `${formatBytes(disk.freeBytes)} of ${formatBytes(disk.totalBytes)} free`,
    volumes: volumesOf(volumes),
    processes:
      processes && seesItself
        ? `${plural(processes.length, 'process', 'processes')}, ${plural(sessions?.length ?? 0, 'agent session')}`
        : undefined,
    limits: TABLES.flatMap((table) => ofLimit(limits?.[table], table) ?? []).join(', ') || undefined,
    docker:
      docker === undefined
        ? 'no engine that this user can reach'
        : docker && plural(docker.containers.length, 'container'),
    files: files && `${plural(files.length, 'file')} watched`,
    ...(machine.os === 'darwin' && {
      footprints: processes && 'read with top',
      arguments: processes && 'read with ps',
    }),
  };
}

/** Runs each probe once, and says for each what it read or why it failed. */
export async function selfTest(home: Home, standIns: Partial<ProbeOptions> = {}): Promise<ProbeCheck[]> {
  const faults = new Map<string, string>();
  const onFault = (name: string, error: unknown): void => void faults.set(name, printable(messageOf(error)));
  const probe = new Probe({ ...standIns, home, readOnly: true, firstWaitMs: WAIT_MS, onFault });
  const snapshot = await probe.read().finally(() => probe.close());
  return Object.entries(summarise(snapshot)).map(([name, summary]) => {
    const fault = faults.get(name);
    return { probe: name, ok: !!summary && !fault, detail: fault ?? summary ?? 'gave no reading' };
  });
}
