import type { Command } from 'commander';
import { EXIT, UserError, usageError } from '../../core/errors.ts';
import { readMachineRoom } from '../../probe/machine-room.ts';
import { adviceOn } from '../../sessions/advice.ts';
import { listSessions } from '../../sessions/list.ts';
import { loadConfig } from '../../store/config/load.ts';
import { findHome } from '../../store/home.ts';
import { withLeftovers } from '../../store/light/leftovers-file.ts';
import { readOwnVerdict } from '../../store/light/read-verdict.ts';
import { leftoversLine } from '../views/leftovers-line.ts';
import { listingJson, listingText, unseenJson } from '../views/sessions.ts';
import { countOption, durationOption } from './options.ts';

interface CloseFlags {
  idle?: number;
  dryRun?: boolean;
  force?: boolean;
  handOver?: boolean;
}

async function list({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const { sessions } = await listSessions(home).catch((error: unknown) => {
    if (json && error instanceof UserError) console.log(unseenJson(error.message, Date.now()));
    throw error;
  });
  const config = await loadConfig(home);
  const now = Date.now();
  const advice = adviceOn(sessions, readMachineRoom().ramBytes, config.sessions, now);
  console.log(await (json ? listingJson : listingText)(sessions, advice, now));
  if (!json) for (const line of leftoversLine(withLeftovers(home, readOwnVerdict(home)))) console.log(`\n${line}`);
}

async function close(pids: number[], { idle: idleMs, ...flags }: CloseFlags): Promise<void> {
  if (pids.length === 0 && idleMs === undefined) {
    throw usageError('name the sessions to close by PID (see: mac-pressure sessions), or with --idle 2h');
  }
  const { closeSessions, idleSessions, realCloseContext } = await import('../../sessions/close/close-many.ts');
  const home = findHome();
  const { sessions } = await listSessions(home);
  const context = await realCloseContext(home, await loadConfig(home));
  const chosen = pids.length > 0 ? pids : idleSessions(sessions, idleMs ?? 0, context, Date.now());
  if (!(await closeSessions(chosen, context, { idleMs, ...flags }))) process.exitCode = EXIT.refused;
}

export function defineListing(command: Command): void {
  command.option('--json', 'for scripts').action(list);
}

export function define(command: Command): void {
  defineListing(command);
  command
    .command('close')
    .description('end each session as leaving it would, and print how to resume it')
    .argument('[pid...]', 'as listed', (text: string, pids: number[] = []) => [...pids, countOption(text)])
    .option(
      '--idle <duration>',
      'only sessions idle for this long, such as 2h; without PIDs, all of those',
      durationOption,
    )
    .option('--dry-run', 'say what would happen, and change nothing')
    .option('--force', 'also a session that is working')
    .option('--hand-over', "give the thread to the same client's next session in that folder")
    .action(close);
}
