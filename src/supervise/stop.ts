import { sharedServerPids } from '../agents/sessions/codex-server.ts';
import { treeWalker } from '../agents/sessions/tree.ts';
import type { Home } from '../host/home.ts';
import { parseBirth } from '../host/process/facts.ts';
import { lifeOf, readProcess } from '../host/process/identity.ts';
import { readSilences } from '../host/silences.ts';
import { terminate } from '../kill/terminate.ts';
import type { Target } from '../kill/verify.ts';
import type { ProcessReading } from '../model/snapshot.ts';
import { scanProcesses } from '../probe/scan.ts';
import { readStates } from './state.ts';
import { pause } from './switches.ts';
import { closePane, findPane } from './tmux.ts';

/** The table with a stand-in for a process that has ended, from which its orphans hang. Empty once its PID is another's. */
export function withEndedRoot(processes: ProcessReading[], birth: string, uid: number): ProcessReading[] {
  const root = parseBirth(birth);
  if (!root || processes.some(({ pid, zombie }) => pid === root.pid && !zombie)) return [];
  const younger = processes.filter(({ pid, identity = '' }) => {
    const { boot, pidNamespace, stamp = 0 } = parseBirth(identity) ?? {};
    return pid !== root.pid && boot === root.boot && pidNamespace === root.pidNamespace && stamp >= root.stamp;
  });
  const facts = { pid: root.pid, ppid: 0, uid, startedAt: 0, name: '', identity: `${birth}-` };
  return [{ ...facts, kind: 'agent', cpuSeconds: 0, memoryBytes: 0 }, ...younger];
}

/** Ends a unit's process and what it started, but for what the kill never touches. After a crash, what it has left. */
export async function endTree(home: Home, birth: string, graceMs: number): Promise<void> {
  // A machine too strained for a scan is the one that most needs the root ended.
  const { processes, details } = await scanProcesses(home).catch(() => ({ processes: [], details: [] }));
  const found = readProcess(parseBirth(birth)?.pid ?? 0);
  const root = found?.birth === birth && !found.zombie ? [found] : [];
  const isRoot = ({ identity, zombie }: ProcessReading): boolean => !zombie && !!identity?.startsWith(`${birth}-`);
  const table = processes.some(isRoot) ? processes : withEndedRoot(processes, birth, process.geteuid?.() ?? -1);
  const top = table.find(isRoot);
  const treeOf = treeWalker(table, readSilences(home).kept, sharedServerPids(details));
  const below: Target[] = top ? treeOf(top).members.slice(1) : [];
  await terminate([...root, ...below], { graceMs });
}

/** Pauses a unit, so that it stays down, and ends it. Returns whether it is gone. */
export async function stopUnit(home: Home, name: string, graceMs: number): Promise<boolean> {
  pause(home, name);
  const pane = await findPane(home, name);
  const birth = pane && !pane.isDead ? readProcess(pane.pid)?.birth : readStates(home).get(name)?.birth;
  if (birth) await endTree(home, birth, graceMs);
  if (birth && lifeOf(birth) !== 'gone') return false;
  if (pane) await closePane(home, pane);
  return true;
}
