import type { ClientId } from '../clients/index.ts';
import { type RecognisedProgram, recognise } from '../clients/recognise.ts';
import { LISTING_ARGS, launchArgs, launchOf, PS, parseCommandLines } from '../process/darwin/launches.ts';
import { factsOfRow, type PsRow, parseListing, type RunSync, readDarwinBoot, runSync } from '../process/darwin/ps.ts';
import type { ProcessFacts } from '../process/facts.ts';
import { readProcess } from '../process/identity.ts';
import { readLinuxCommand } from '../process/linux/launch.ts';
import { readExecutable } from '../process/linux/stat.ts';
import { servesOthers } from './ownership/member.ts';
import { isInnerClient } from './ownership/placement.ts';

export type OwnSession = ProcessFacts & { client: ClientId; isHost: boolean };

export interface Ancestor {
  process: ProcessFacts;
  nature: RecognisedProgram;
}

/** Nearest first. One listing costs less than a command for each step up. */
export function readMacAncestors(run: RunSync): Ancestor[] {
  const rows = new Map(parseListing(run(PS, LISTING_ARGS)).map((row) => [row.pid, row]));
  const line: PsRow[] = [];
  const parentOf = (pid: number): PsRow | undefined => rows.get(rows.get(pid)?.ppid ?? 0);
  for (let row = parentOf(process.pid); row && !line.includes(row); row = parentOf(row.pid)) line.push(row);
  const commands = parseCommandLines(run(PS, launchArgs(line, false)), line);
  const boot = readDarwinBoot(run);
  return line.map((row) => ({
    process: factsOfRow(row, boot),
    nature: recognise(launchOf(row.ucomm, commands.get(row.pid) ?? '')),
  }));
}

/** Nearest first, and only as far as is asked for. */
function* readLinuxAncestors(): Generator<Ancestor> {
  const seen = new Set<number>();
  for (let facts = readProcess(process.ppid); facts && !seen.has(facts.pid); facts = readProcess(facts.ppid)) {
    seen.add(facts.pid);
    yield { process: facts, nature: recognise(readLinuxCommand(facts.pid, readExecutable(facts.pid) || facts.name)) };
  }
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
    return nearestSession(process.platform === 'darwin' ? readMacAncestors(runSync) : readLinuxAncestors());
  } catch {
    return undefined;
  }
}
