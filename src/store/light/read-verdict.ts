// How every command and hook learns the light. A verdict that cannot be trusted reads as UNKNOWN, with the cause.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod/mini';
import { DOCTOR_COMMAND, type Fault, START_COMMAND } from '../../core/alert.ts';
import { causeOf, codeOf } from '../../core/errors.ts';
import { formatDuration, MiB } from '../../core/units.ts';
import { VERDICT_LIFE_MS, type Verdict, verdictSchema } from '../../core/verdict.ts';
import { readBounded, tryParseJson } from '../files.ts';
import type { Home } from '../home.ts';
import { OUTER_MACHINE, withOuterVerdict } from './outer-verdict.ts';

/** Ten thousand listed processes take about 1 MiB. */
export const MAX_VERDICT_BYTES = 8 * MiB;
/** The clock of a container's VM may trail the outer machine's. */
export const CLOCK_SLACK_MS = 10_000;
export const DEFAULT_OUTER_FOLDER = '/run/mac-pressure-host';

export function unknownVerdict(fault: Fault, now: number): Verdict {
  const lifetime = { at: now, expiresAt: now + VERDICT_LIFE_MS };
  const nothing = { reasons: [], culprits: [], blind: [] };
  return { v: 1, light: 'UNKNOWN', ...lifetime, engine: 'builtin', source: 'live', ...nothing, fault };
}

/** It remembers the last light that was known. */
export function unknownAfter(
  { engine, source, light, lastLight = light }: Verdict,
  fault: Fault,
  now: number,
): Verdict {
  return { ...unknownVerdict(fault, now), engine, source, lastLight };
}

export function offVerdict(now: number): Verdict {
  return { ...unknownVerdict({ cause: 'mac-pressure is switched off', mend: 'mac-pressure on' }, now), off: true };
}

/** Readers can do without these, though our monitor always writes them. */
const MAY_BE_MISSING = [
  'reasons.resource',
  'reasons.light',
  'culprits.resource',
  'culprits.fix.text',
  'culprits.processes',
  'culprits.processes.startedAt',
  'culprits.owner.ended',
  'silenced.kept.startedAt',
  'room.cores',
];

/** The monitor may be of another version, as outside a container, and know more actions, resources or clients. */
function isTolerable({ code, path, input }: z.core.$ZodIssue): boolean {
  const field = path.filter((step) => typeof step === 'string').join('.');
  if (input === undefined) return MAY_BE_MISSING.includes(field);
  return code === 'invalid_value' && typeof input === 'string' && !['v', 'light', 'lastLight'].includes(field);
}

/** The file's own value is returned, not the schema's copy, so that `--json` passes on fields of a later version. */
function parseVerdict(text: string): Verdict {
  const value = tryParseJson(text);
  if (value === undefined) throw new Error('it is not JSON');
  const issues = verdictSchema.safeParse(value, { reportInput: true }).error?.issues;
  const misfit = issues?.find((issue) => !isTolerable(issue));
  if (misfit) throw new Error(`its "${String(misfit.path[0] ?? 'v')}" is missing or wrong`);
  const verdict = value as Verdict;
  for (const culprit of verdict.culprits) {
    culprit.processes ??= [];
    culprit.fix.text ??= culprit.fix.action.replaceAll('-', ' ');
  }
  if (verdict.light === 'UNKNOWN') verdict.fault ??= { cause: 'the monitor gave no cause', mend: DOCTOR_COMMAND };
  return verdict;
}

function ageFault({ at, expiresAt }: Verdict, now: number): Fault | undefined {
  if (at > now + CLOCK_SLACK_MS) {
    return {
      cause: `the verdict is dated ${formatDuration(at - now)} ahead: the clock was set back`,
      mend: DOCTOR_COMMAND,
    };
  }
  if (now <= expiresAt) return undefined;
  return {
    cause: `the monitor is stopped or stuck: its last verdict is ${formatDuration(now - at)} old`,
    mend: START_COMMAND,
  };
}

/**
 * The published verdict, or UNKNOWN with the cause when it is missing, stale, future-dated or corrupt.
 * Never throws.
 */
export function readVerdict(path: string, now = Date.now()): Verdict {
  try {
    const verdict = parseVerdict(readBounded(path, MAX_VERDICT_BYTES).toString());
    const fault = ageFault(verdict, now);
    return fault ? unknownAfter(verdict, fault, now) : verdict;
  } catch (error) {
    if (codeOf(error) === 'ENOENT')
      return unknownVerdict({ cause: 'the monitor is not running', mend: START_COMMAND }, now);
    return unknownVerdict({ cause: `${path} cannot be used: ${causeOf(error)}`, mend: DOCTOR_COMMAND }, now);
  }
}

/** This machine's own verdict, which alone lists PIDs that can be signalled from here. It heeds `off`. Never throws. */
export const readOwnVerdict = (home: Home, now = Date.now()): Verdict =>
  existsSync(home.off) ? offVerdict(now) : readVerdict(home.verdict, now);

function isInContainer(env: NodeJS.ProcessEnv): boolean {
  return Boolean(env.REMOTE_CONTAINERS || env.DEVCONTAINER) || ['/.dockerenv', '/run/.containerenv'].some(existsSync);
}

/** The light that holds here: it heeds `off`, and in a container the outer machine's light too. Never throws. */
export function readEffectiveVerdict(home: Home, now = Date.now(), env = process.env): Verdict {
  if (existsSync(home.off)) return offVerdict(now);
  const published = readVerdict(home.verdict, now);
  const own = published.off
    ? unknownVerdict({ cause: 'the monitor has not resumed', mend: START_COMMAND }, now)
    : published;

  const folder = env.MAC_PRESSURE_HOST_DIR || DEFAULT_OUTER_FOLDER;
  if (existsSync(folder)) {
    const outer = readVerdict(join(folder, 'verdict.json'), now);
    return withOuterVerdict(existsSync(home.verdict) ? own : undefined, outer);
  }
  const unseen = { ...own, blind: [...own.blind, OUTER_MACHINE] };
  // Whoever names the mount counts on the outer machine's light. Any other container may be all that its user has.
  if (!env.MAC_PRESSURE_HOST_DIR) return isInContainer(env) ? unseen : own;
  const fault = { cause: 'the host is not visible', mend: `mount the host's ~/.mac-pressure/published at ${folder}` };
  return own.light === 'GREEN' ? { ...unseen, light: 'UNKNOWN', fault } : unseen;
}
