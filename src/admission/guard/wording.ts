// What the guard says when it refuses or advises against something.
import type { Verdict } from '../../core/verdict.ts';
import { describeLight } from '../conditions.ts';
import type { Decision } from './objections.ts';

export const OVERRIDE_VARIABLE = 'MAC_PRESSURE_OVERRIDE';

export interface Circumstances {
  machine: string;
  /** A sentence that names another machine of the fleet that has room. */
  elsewhere?: string;
  /** The client's own way to make a workflow narrower. */
  workflowAdvice?: string;
}

const OVERRIDE = `Only the person may override this: guard.mode in config.yaml, or ${OVERRIDE_VARIABLE}=1 when starting the client.`;

const PERSON_CAN = 'The person can close idle sessions (mac-pressure sessions), or move the job to another machine.';

const forThePerson = ({ elsewhere }: Circumstances): string => (elsewhere ? `${PERSON_CAN} ${elsewhere}` : PERSON_CAN);

const FEWER = 'Use fewer agents: wait for one to finish, run them one at a time, or do this part yourself.';
const TRY_AGAIN = 'Try again in a moment, or do this part yourself.';

function explain({ objections, figures }: Decision, circumstances: Circumstances): string {
  const about = objections[0]?.about;
  const advice = about === 'busy' ? TRY_AGAIN : about === 'workflow' && circumstances.workflowAdvice;
  return [
    `${objections.map(({ text }) => text).join(', and ')}.`,
    `Now: ${figures}.`,
    advice || FEWER,
    forThePerson(circumstances),
  ].join(' ');
}

export const spawnRefusal = (decision: Decision, circumstances: Circumstances): string =>
  `mac-pressure refused this subagent on ${circumstances.machine}: ${explain(decision, circumstances)} ${OVERRIDE}`;

export const spawnWarning = (decision: Decision, circumstances: Circumstances): string =>
  `mac-pressure advises against more subagents on ${circumstances.machine}: ${explain(decision, circumstances)}`;

const QUEUE_IT = 'Run mac-pressure to see the fixes, or queue the command with mac-pressure run -- COMMAND.';
const DO_LIGHT_WORK = 'Do light work, and try it again later. If none is left, stop and say why.';

/** `mayWrap`: the agent's client would let it run the command behind `mac-pressure run`. */
export function commandRefusal(verdict: Verdict, circumstances: Circumstances, mayWrap: boolean): string {
  return [
    `mac-pressure refused this heavy command on ${circumstances.machine}: ${describeLight(verdict)}.`,
    mayWrap ? QUEUE_IT : DO_LIGHT_WORK,
    forThePerson(circumstances),
    OVERRIDE,
  ].join(' ');
}
