import { DOCTOR_COMMAND, type EngineReport, type Fault } from '../core/alert.ts';
import { firstOfEach } from '../core/lists.ts';
import { lightOfReasons, type Reason, type Silences, VERDICT_LIFE_MS, type Verdict } from '../core/verdict.ts';
import type { Observation } from '../signals/observation.ts';
import { CulpritIds, type SavedIds } from './culprit-ids.ts';
import { findCulprits } from './culprits.ts';
import { findLeftovers } from './leftovers.ts';
import { raisedAlerts } from './reasons.ts';

interface JudgeOptions {
  source: Verdict['source'];
  silences?: Silences;
}

const MEMORY_UNMEASURED: Fault = { cause: 'memory cannot be measured', mend: DOCTOR_COMMAND };

/**
 * The worst raised alert gives the light, even while memory cannot be measured. One that is only waiting out its clear
 * time then gives UNKNOWN: without a reading, nobody knows that the machine is recovering.
 */
function lightOf(reasons: Reason[], isMemoryMeasured: boolean): Pick<Verdict, 'light' | 'fault'> {
  const fault = isMemoryMeasured ? undefined : MEMORY_UNMEASURED;
  if (fault && reasons.every((reason) => reason.recovering)) return { light: 'UNKNOWN', fault };
  return { light: lightOfReasons(reasons) };
}

/** Turns raised alerts into the light, its reasons and its culprits. It remembers nothing but the culprits' ids. */
export class Judge {
  private readonly ids: CulpritIds;

  /** Takes what `save` gave before a restart. */
  constructor(saved?: unknown) {
    this.ids = new CulpritIds(saved);
  }

  judge(observation: Observation, report: EngineReport, { source, silences }: JudgeOptions): Verdict {
    const { at, machine, readings } = observation;
    const snoozed = silences?.snoozed.filter(({ until }) => until > at) ?? [];
    const kept = silences?.kept ?? [];
    const raised = raisedAlerts(report.alerts, snoozed, at, observation.sample.subjects);
    const reasons = raised.map(({ reason }) => reason);
    const { light, fault } = lightOf(reasons, !!readings.memory);
    const warmingUp = report.alerts.filter(({ status, isFeeder }) => status === 'UNINITIALIZED' && !isFeeder);
    const culprits = findCulprits(observation, raised, this.ids);
    const left = findLeftovers(observation, this.ids);
    this.ids.forgetOld();
    return {
      v: 1,
      light,
      at,
      expiresAt: at + VERDICT_LIFE_MS,
      engine: report.engine,
      source,
      reasons: fault ? [] : firstOfEach(reasons, ({ alert }) => alert),
      culprits,
      ...left,
      blind: [...observation.blind, ...new Set(warmingUp.map(({ name }) => name))],
      fault,
      silenced: snoozed.length + kept.length > 0 ? { snoozed, kept } : undefined,
      room: readings.memory && {
        ramBytes: machine.ramBytes,
        availableBytes: readings.memory.availableBytes,
        cores: machine.cores,
        load1: readings.cpu?.load1,
      },
    };
  }

  save(): SavedIds {
    return this.ids.save();
  }
}
