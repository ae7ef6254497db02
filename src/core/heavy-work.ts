// What a light asks of agents' work. That depends on what is short, and on whether it still is.
import { shortAlertName } from './alert.ts';
import { formatDuration } from './units.ts';
import { activeReasons, isLit, isRecovering, lightOfReasons, type Reason, type Verdict } from './verdict.ts';

/** The tables that a build does not fill, and what to leave undone while one is short. */
const SPARING: Partial<Record<Reason['resource'], string>> = {
  ptys: 'Open no new terminal.',
  watches: 'Start nothing that watches files.',
  ports: 'Start nothing that opens many connections.',
};

/** These blame a few processes or one container. If the machine as a whole suffers, another alert says so. */
const LOCAL_ALERTS = ['runaway', 'stuck_work', 'leftover_cpu', 'unused_cpu', 'container_restart'];

/** These say that memory is full now. The other memory alerts forecast, or blame what no idle session holds. */
const FULL_MEMORY_ALERTS = ['ram', 'swap_in', 'kernel_pressure', 'compressor'];
/** On RED, these measure a machine that can no longer swap its way out. A YELLOW stall can come with plenty available. */
const THRASHING_ALERTS = ['swap_in', 'memory_stall', 'kernel_pressure'];

export const isThrashing = (verdict: Verdict): boolean =>
  activeReasons(verdict, { light: 'RED' }).some(({ alert }) => THRASHING_ALERTS.includes(shortAlertName(alert)));

/** Whether closing a session would help. A played trace may hold a start, but nothing is ended for it. */
export const isMemoryFull = (verdict: Verdict): boolean =>
  verdict.source === 'live' &&
  (isThrashing(verdict) ||
    activeReasons(verdict).some(({ alert }) => FULL_MEMORY_ALERTS.includes(shortAlertName(alert))));

export const bearsOnHeavyWork = ({ alert, resource }: Reason): boolean =>
  !SPARING[resource] && !LOCAL_ALERTS.includes(shortAlertName(alert));

/** The verdict as far as builds, tests and subagents go: without the reasons that holding them back would not ease. */
export function forHeavyWork(verdict: Verdict): Verdict {
  const reasons = verdict.reasons.filter(bearsOnHeavyWork);
  if (!isLit(verdict.light) || reasons.length === verdict.reasons.length) return verdict;
  return { ...verdict, reasons, light: reasons.length === 0 && verdict.fault ? 'UNKNOWN' : lightOfReasons(reasons) };
}

/** Of what `forHeavyWork` gives: whether it may go on a step at a time. A RED holds it until that clears. */
export const mayResume = (work: Verdict): boolean => work.light === 'YELLOW' && isRecovering(work);

/** A sentence for each table that is short. */
export const whatToSpare = ({ reasons }: Verdict): string[] => [
  ...new Set(reasons.flatMap(({ resource }) => SPARING[resource] ?? [])),
];

/** Completes "the light will clear …", for a verdict that is recovering. */
export function whenItClears({ at, reasons }: Verdict): string {
  const times = reasons.flatMap(({ clearsAt }) => clearsAt ?? []);
  return times.length > 0 ? `in about ${formatDuration(Math.max(...times) - at)} if it stays calm` : 'by itself';
}
