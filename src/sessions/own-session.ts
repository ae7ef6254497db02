import type { ClientId } from '../clients/index.ts';
import { type RecognisedProgram, recognise } from '../clients/recognise.ts';
import type { ProcessFacts } from '../process/facts.ts';
import { processTable } from '../process/table.ts';
import { servesOthers } from './ownership/member.ts';
import { isInnerClient } from './ownership/placement.ts';

export type OwnSession = ProcessFacts & { client: ClientId; isHost: boolean };

export interface Ancestor {
  process: ProcessFacts;
  nature: RecognisedProgram;
}

/** Nearest first. */
export function readOwnAncestors(table = processTable): Ancestor[] {
  const line = table.readAncestors(process.pid);
  return table
    .readCommands(line)
    .map((command, n) => ({ process: line[n] as ProcessFacts, nature: recognise(command) }));
}

/** The same session that the monitor would name as the owner: the launcher if there is one, and none above a terminal or an editor. */
export function nearestSession(line: Iterable<Ancestor>): OwnSession | undefined {
  let top: Ancestor | undefined;
  for (const ancestor of line) {
    if (top && !isInnerClient(top, ancestor)) break;
    if (ancestor.nature.client) top = ancestor;
    else if (servesOthers(ancestor.nature)) break;
  }
  return top?.nature.client && { ...top.process, client: top.nature.client, isHost: top.nature.kind === 'host' };
}

/** The agent session that this process runs under. `undefined` also where a sandbox hides the process table. */
export function findOwnSession(): OwnSession | undefined {
  try {
    return nearestSession(readOwnAncestors());
  } catch {
    return undefined;
  }
}
