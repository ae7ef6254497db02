import { findCodexServers } from '../agents/sessions/codex-server.ts';
import { treeWalker } from '../agents/sessions/tree.ts';
import type { Home } from '../host/home.ts';
import { parseBirth } from '../host/process/facts.ts';
import { lifeOf, readProcess } from '../host/process/identity.ts';
import { readSilences } from '../host/silences.ts';
import { terminate } from '../kill/terminate.ts';
import type { Target } from '../kill/verify.ts';
import { scanProcesses } from '../probe/scan.ts';
import { readStates } from './state.ts';
import { pause } from './switches.ts';
import { closePane, findPane } from './tmux.ts';

/** Ends a unit's process and what it started, but for what the kill never touches. */
export async function endTree(home: Home, birth: string, graceMs: number): Promise<void> {
  // A machine too strained for a scan is the one that most needs the root ended.
  const { processes } = await scanProcesses(home).catch(() => ({ processes: [] }));
  const shared = await findCodexServers(processes);
  const root = readProcess(parseBirth(birth)?.pid ?? 0);
  if (root?.birth !== birth) return;
  const scanned = processes.find(({ identity }) => identity?.startsWith(`${birth}-`));
  const below: Target[] = scanned
    ? treeWalker(processes, readSilences(home).kept, shared.pids)(scanned).members.slice(1)
    : [];
  await terminate([root, ...below], { graceMs });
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
