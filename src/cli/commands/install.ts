import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { CLIENT_IDS, type ClientId, findClient } from '../../clients/index.ts';
import { SECOND_MS } from '../../core/units.ts';
import { awaitVerdict } from '../../monitor/change-home.ts';
import { type InstallOptions, planInstall } from '../../setup/install.ts';
import { applyChange, type Plan } from '../../setup/plan.ts';
import { reviveKeepers } from '../../setup/services/service.ts';
import { STATUS_LINE_TITLES } from '../../setup/settings/register.ts';
import { findHome } from '../../store/home.ts';
import { readEffectiveVerdict } from '../../store/light/read-verdict.ts';
import { wantsColour } from '../views/paint.ts';
import { formatVerdict } from '../views/verdict.ts';
import { type NetdataFlags, netdataTarget, PASSWORD_OPTION } from './options.ts';

const FIRST_LIGHT_TIMEOUT_MS = 20 * SECOND_MS;

const PROTECT_OFFER =
  "So far mac-pressure only advises. To have it queue agents' heavy commands, and pause or end one before memory " +
  'runs out:\n  mac-pressure protect on';

function addClient(name: string, earlier: ClientId[] = []): ClientId[] {
  const client = findClient(name.toLowerCase())?.id;
  if (!client) throw new InvalidArgumentError(`Use one of ${CLIENT_IDS.join(', ')}.`);
  return [...earlier, client];
}

/** Makes a plan's changes, or with `dryRun` shows them in full. */
export async function applyPlan({ changes }: Plan, dryRun = false): Promise<void> {
  if (changes.length === 0) console.log('Nothing to change.');
  for (const change of changes) {
    const { summary, details = [] } = change;
    console.log(dryRun ? [`Would ${summary}`, ...details].join('\n    ') : await applyChange(change));
  }
}

export function printNotes({ notes }: Plan): void {
  if (notes.length > 0) console.log(['\nLeft to you:', ...notes].join('\n  - '));
}

type Options = Omit<InstallOptions, 'netdata'> & NetdataFlags & { dryRun?: boolean; revive?: boolean };

async function install(options: Options): Promise<void> {
  const home = findHome();
  if (options.revive) return reviveKeepers(home);
  const plan = await planInstall(home, { ...options, netdata: await netdataTarget('install', options) });
  await applyPlan(plan, options.dryRun);
  if (options.dryRun) return;
  if (options.service) await awaitVerdict(home, ({ light, off }) => off || light !== 'UNKNOWN', FIRST_LIGHT_TIMEOUT_MS);
  console.log(`\n${formatVerdict(readEffectiveVerdict(home), { colour: wantsColour(process.stdout.isTTY) })}`);
  printNotes(plan);
  if (!existsSync(home.protectOn)) console.log(`\n${PROTECT_OFFER}`);
}

export function define(command: Command): void {
  command
    .option('--client <name>', `register with this client only: ${CLIENT_IDS.join(', ')} (repeatable)`, addClient)
    .option('--no-service', 'register the hooks, and leave starting the monitor to you')
    .option('--continuity', "save each session's thread, which stores conversation text")
    .option('--statusline', `show the light in ${STATUS_LINE_TITLES}'s status line, unless you have one`)
    .option('--allow-fixes', 'let agents end their own and disposable work unasked, also from a sandbox')
    .option('--netdata <url>', 'put our plugin and rules into a Netdata that already runs as you')
    .option(...PASSWORD_OPTION)
    .option('--dry-run', 'show the changes, and make none')
    // For launcher/mac-pressure-hook, since without a service manager nothing runs at boot.
    .addOption(command.createOption('--revive', 'start each keeper that is not running').hideHelp())
    .action(install);
}
