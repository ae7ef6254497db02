import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import plist from 'plist';
import * as z from 'zod/mini';
import { refusal, tryLook } from '../../core/errors.ts';
import { SECOND_MS } from '../../core/units.ts';
import { ownUid } from '../../process/facts.ts';
import { userFolder } from '../../store/home.ts';
import { launcherPath } from '../launcher.ts';
import { type Outcome, runProgram } from '../other-programs.ts';
import { leavesChildren, RESTART_DELAY_SECONDS, type ServiceManager, type ServiceName } from './manager.ts';

/** A second apart. */
const MAX_TRIES = 25;

const launchctl = (...args: string[]): Outcome => runProgram('launchctl', ...args);
const labelOf = (name: ServiceName): string => `local.mac-pressure.${name}`;
const domain = (): string => `gui/${ownUid()}`;
const targetOf = (name: ServiceName): string => `${domain()}/${labelOf(name)}`;

const withHome = z.object({ EnvironmentVariables: z.object({ MAC_PRESSURE_HOME: z.string() }) });

function homeIn(unitText: string): string | undefined {
  return tryLook(() => withHome.parse(plist.parse(unitText)).EnvironmentVariables.MAC_PRESSURE_HOME);
}

async function stop(name: ServiceName): Promise<void> {
  launchctl('bootout', targetOf(name));
  // `bootout` returns before the job is gone.
  for (let tries = 0; launchctl('print', targetOf(name)).ok; tries++) {
    if (tries === MAX_TRIES) throw refusal(`launchd did not stop ${targetOf(name)}`);
    await sleep(SECOND_MS);
  }
}

export const launchd: ServiceManager = {
  isAvailable: () => launchctl('print', domain()).ok,
  unitPath: (_, name) => join(userFolder(), 'Library/LaunchAgents', `${labelOf(name)}.plist`),
  unitText(home, service) {
    const job = {
      Label: labelOf(service.name),
      ProgramArguments: [launcherPath(home), ...service.args],
      EnvironmentVariables: service.env,
      RunAtLoad: true,
      KeepAlive: true,
      ThrottleInterval: RESTART_DELAY_SECONDS,
      // Any other type is starved under load, which is when the light matters.
      ProcessType: 'Interactive',
      AbandonProcessGroup: leavesChildren(service),
    };
    return `${plist.build(job, { offset: -1 })}\n`;
  },
  servesHome: (unitText, home) => homeIn(unitText) === home.root,
  isRunning: (_, name) => /^\s*state = running$/m.test(launchctl('print', targetOf(name)).output),
  async restart(_, { name }, unitPath) {
    // Only a fresh bootstrap reads the file again, and it fails for some seconds after a bootout.
    await stop(name);
    launchctl('enable', targetOf(name));
    for (let tries = 1; ; tries++) {
      const { ok, output } = launchctl('bootstrap', domain(), unitPath);
      if (ok) return;
      if (tries === MAX_TRIES) throw refusal(`launchd did not take ${unitPath}: ${output}`);
      await sleep(SECOND_MS);
    }
  },
  stop: (_, name) => stop(name),
  notes: () => [],
};
