// Refuses a trace whose numbers no machine could have given, such as sizes in KiB. Most would otherwise read as GREEN.
import type { Snapshot } from '../../core/snapshot.ts';
import { KiB, MINUTE_MS, MiB } from '../../core/units.ts';

/** What a date from 2001 to 2286 looks like in each wrong unit. */
const WRONG_UNITS = [
  { unit: 'seconds', from: 1e9, below: 1e10 },
  { unit: 'microseconds or nanoseconds', from: 1e14, below: Number.POSITIVE_INFINITY },
];
/** A time below this counts from the trace's start or the machine's, so only its pace can show its unit. */
const EARLIEST_DATE_MS = 1e11;
const PACE_STEPS = 4;
const LIKELY_STEP_MS = { min: 100, max: 10 * MINUTE_MS };

/** The monitor itself needs about this much. */
const LEAST_RAM_BYTES = 64 * MiB;
const PAGE_BYTES = 4 * KiB;
/** Other tools count a machine's RAM a little differently. */
const RAM_SLACK = 1.05;

const USE_MS = 'times are milliseconds since the epoch';
const USE_BYTES = 'sizes are bytes';

function timeFault(time: number | undefined = 0): string | undefined {
  const wrong = WRONG_UNITS.find(({ from, below }) => time >= from && time < below);
  return wrong && `${time} is a time in ${wrong.unit}; ${USE_MS}`;
}

function timeUnitFault({ at, processes, sessions }: Snapshot): string | undefined {
  if (timeFault(at)) return `at: ${timeFault(at)}`;
  const process = processes?.find(({ startedAt }) => timeFault(startedAt));
  if (process) return `startedAt of process ${process.pid}: ${timeFault(process.startedAt)}`;
  const session = sessions?.find(({ lastActiveAt }) => timeFault(lastActiveAt));
  return session && `lastActiveAt of session ${session.pid}: ${timeFault(session.lastActiveAt)}`;
}

function memoryFault({ host: { ramBytes }, memory }: Snapshot): string | undefined {
  if (ramBytes <= LEAST_RAM_BYTES) return `host.ramBytes: ${ramBytes} is too little for a machine`;
  if (!memory) return undefined;
  const { usedBytes, availableBytes } = memory;
  const fits =
    Math.max(usedBytes, availableBytes) <= RAM_SLACK * ramBytes && usedBytes + availableBytes >= ramBytes / 2;
  if (fits) return undefined;
  return `memory: usedBytes ${usedBytes} and availableBytes ${availableBytes} do not make up host.ramBytes ${ramBytes}`;
}

function diskFault({ disk }: Snapshot): string | undefined {
  return disk && disk.totalBytes < MiB ? `disk.totalBytes: ${disk.totalBytes} is too little for a disk` : undefined;
}

function volumeFault({ disk, volumes }: Snapshot): string | undefined {
  for (const [n, volume] of [disk, ...(volumes ?? [])].entries()) {
    for (const unit of ['Bytes', 'Inodes'] as const) {
      const [free, total] = [volume?.[`free${unit}`], volume?.[`total${unit}`]];
      if (!free || !total || free <= total) continue;
      return `${n === 0 ? 'disk' : `volumes.${n - 1}`}.free${unit}: ${free} is more than total${unit} ${total}`;
    }
  }
  return undefined;
}

/** One odd figure beside processes of a likely size shows nothing about the unit. */
function processSizeFault({ processes }: Snapshot): string | undefined {
  if (!processes || processes.some(({ memoryBytes }) => memoryBytes > LEAST_RAM_BYTES)) return undefined;
  const tiny = processes.find(({ memoryBytes }) => memoryBytes > 0 && memoryBytes < PAGE_BYTES);
  return tiny && `memoryBytes of process ${tiny.pid}: ${tiny.memoryBytes} is less than one page`;
}

/** Takes the snapshots of one trace, in their order. */
export class TraceCheck {
  /** Of the last few snapshots since the clock was last set back. */
  private times: number[] = [];
  private wasSetBack = false;
  private busySeconds = Number.POSITIVE_INFINITY;

  /** The field and the cause, when the snapshot cannot be believed. */
  faultOf(snapshot: Snapshot): string | undefined {
    const size = memoryFault(snapshot) ?? diskFault(snapshot) ?? processSizeFault(snapshot);
    const time = timeUnitFault(snapshot) ?? this.orderFault(snapshot) ?? this.paceFault(snapshot);
    return time ?? (size && `${size}; ${USE_BYTES}`) ?? volumeFault(snapshot);
  }

  /** A real clock may be set back, but the CPU's counter then runs on, and so does the clock from there. */
  private orderFault({ at, cpu }: Snapshot): string | undefined {
    const before = this.times.at(-1) ?? at;
    const canBeClock = !this.wasSetBack && (cpu?.busySeconds ?? 0) > this.busySeconds;
    this.wasSetBack = at < before;
    this.busySeconds = cpu?.busySeconds ?? this.busySeconds;
    this.times = at < before ? [at] : [...this.times.slice(-PACE_STEPS), at];
    if (at >= before || canBeClock) return undefined;
    return `at: ${at} is earlier than the ${before} before it; time must not go backwards, so sort the lines by at`;
  }

  private paceFault({ at }: Snapshot): string | undefined {
    const [first = at] = this.times;
    if (this.times.length <= PACE_STEPS) return undefined;
    const stepMs = (at - first) / PACE_STEPS;
    if (stepMs === 0) return `at: ${PACE_STEPS + 1} snapshots in a row have the time ${at}; ${USE_MS}`;
    if (at >= EARLIEST_DATE_MS || (stepMs >= LIKELY_STEP_MS.min && stepMs <= LIKELY_STEP_MS.max)) return undefined;
    const unit = stepMs < LIKELY_STEP_MS.min ? 'seconds' : 'microseconds or nanoseconds';
    return `at: it moves by ${stepMs} a line, as if in ${unit}; ${USE_MS}`;
  }
}
