import type { Conduct } from '../model/hook.ts';
import { safeName } from '../model/safe-text.ts';
import { CLIENT_TITLES } from '../model/snapshot.ts';
import type { Culprit, Owner } from '../model/verdict.ts';

/** Who asks for a kill. */
export interface Asker {
  conduct: Conduct;
  /** The nearest agent session above the caller. Left out for a person's own terminal or script. */
  sessionPid?: number;
}

export type Permission = { is: 'granted' } | { is: 'needs-consent' | 'denied'; because: string };

function describeOwner({ pid, client, project }: Owner): string {
  const where = project ? ` in ${safeName(project)}` : '';
  return `${client ? CLIENT_TITLES[client] : 'an agent'}${where}, PID ${pid}`;
}

/** `lineages` are the ancestors of each process that is to be ended. */
function isOwnWork({ owner }: Culprit, lineages: number[][], { sessionPid }: Asker): boolean {
  if (sessionPid === undefined || !owner || owner.ended) return false;
  // The listed owner is the outermost session, so an agent that another one started must show descent.
  return owner.pid === sessionPid || lineages.every((lineage) => lineage.includes(sessionPid));
}

/** Why the person must agree, if they must. */
function consentReason({ fix, owner }: Culprit, isOwn: boolean): string | undefined {
  if (fix.action !== 'kill') return "it may be the person's own work";
  if (owner && !owner.ended && !isOwn) return `it belongs to a living session (${describeOwner(owner)})`;
  return undefined;
}

export function permissionToKill(culprit: Culprit, lineages: number[][], asker: Asker): Permission {
  const isOwn = isOwnWork(culprit, lineages, asker);
  const because = consentReason(culprit, isOwn);
  if (asker.conduct === 'autonomous' && (because || !isOwn)) {
    return { is: 'denied', because: 'an autonomous run may kill only what it started' };
  }
  return because ? { is: 'needs-consent', because } : { is: 'granted' };
}
