import type { Verdict } from '../../core/verdict.ts';
import { describeLight } from '../conditions.ts';
import type { Weighing } from './objections.ts';

export const OVERRIDE_VARIABLE = 'MAC_PRESSURE_OVERRIDE';

export interface Place {
  host: string;
  /** A sentence that names another machine of the fleet that has room. */
  elsewhere?: string;
}

const OVERRIDE = `Only the person may override this: guard.mode in config.yaml, or ${OVERRIDE_VARIABLE}=1 when starting the client.`;

const PERSON_CAN = 'The person can close idle sessions (mac-pressure sessions), or move the job to another machine.';

const forThePerson = ({ elsewhere }: Place): string => (elsewhere ? `${PERSON_CAN} ${elsewhere}` : PERSON_CAN);

const FEWER = 'Use fewer agents: wait for one to finish, run them one at a time, or do this part yourself.';
const ADVICE: Partial<Record<Weighing['objections'][number]['about'], string>> = {
  busy: 'Try again in a moment, or do this part yourself.',
  workflow: 'Use the Agent tool instead, or ask the person to lower CLAUDE_CODE_WORKFLOW_MAX_CONCURRENT_AGENTS.',
};

function explain({ objections, figures }: Weighing, place: Place): string {
  return [
    `${objections.map(({ text }) => text).join(', and ')}.`,
    `Now: ${figures}.`,
    ADVICE[objections[0]?.about ?? 'count'] ?? FEWER,
    forThePerson(place),
  ].join(' ');
}

export const spawnRefusal = (weighing: Weighing, place: Place): string =>
  `mac-pressure refused this subagent on ${place.host}: ${explain(weighing, place)} ${OVERRIDE}`;

export const spawnWarning = (weighing: Weighing, place: Place): string =>
  `mac-pressure advises against more subagents on ${place.host}: ${explain(weighing, place)}`;

export function commandRefusal(verdict: Verdict, place: Place): string {
  return [
    `mac-pressure refused this heavy command on ${place.host}: ${describeLight(verdict)}.`,
    'Run mac-pressure to see the fixes, or queue the command with mac-pressure run -- COMMAND.',
    forThePerson(place),
    OVERRIDE,
  ].join(' ');
}
