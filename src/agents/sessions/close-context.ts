import { setTimeout as sleep } from 'node:timers/promises';
import { conductOf } from '../../host/conduct.ts';
import type { Home } from '../../host/home.ts';
import { readAncestors } from '../../host/process/identity.ts';
import { terminate } from '../../kill/terminate.ts';
import type { Config } from '../../model/config/schema.ts';
import type { ProcessReading } from '../../model/snapshot.ts';
import { SECOND_MS } from '../../model/units.ts';
import { scanProcesses } from '../../probe/scan.ts';
import type { CloseContext, Closer } from './close.ts';
import { listSessions } from './list.ts';
import type { Session } from './session.ts';

const SAMPLE_MS = SECOND_MS;
/** What each client sets for its shell commands. They outlast the ancestry, as after `nohup`. */
const AGENT_MARKS = ['CLAUDECODE', 'CODEX_THREAD_ID', 'GEMINI_CLI'];

/** `ancestors` are the caller's, nearest first. */
export function closerOf(ancestors: number[], sessions: Session[], env: NodeJS.ProcessEnv): Closer {
  const sessionPid = ancestors.find((pid) => sessions.some(({ process }) => process.pid === pid));
  const isMarked = AGENT_MARKS.some((name) => env[name]) || conductOf(env) === 'autonomous';
  return { isAgent: sessionPid !== undefined || isMarked, sessionPid, ancestors };
}

async function sampleCpu(home: Home, before: ProcessReading[]): Promise<Map<number, number>> {
  await sleep(SAMPLE_MS);
  const after = new Map((await scanProcesses(home)).processes.map((one) => [one.pid, one.cpuSeconds]));
  const shareOf = ({ pid, cpuSeconds }: ProcessReading): number =>
    ((after.get(pid) ?? Number.POSITIVE_INFINITY) - cpuSeconds) / (SAMPLE_MS / SECOND_MS);
  return new Map(before.map((one) => [one.pid, shareOf(one)]));
}

/** The real machine, as `sessions close` sees it. */
export function realCloseContext(home: Home, config: Config, sessions: Session[]): CloseContext {
  const ancestors = readAncestors().map(({ pid }) => pid);
  return {
    home,
    config,
    closer: closerOf(ancestors, sessions, process.env),
    list: () => listSessions(home),
    sampleCpu: (processes) => sampleCpu(home, processes),
    terminate,
  };
}
