import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { refusal } from '../../core/errors.ts';
import { SECOND_MS } from '../../core/units.ts';
import { userFolder } from '../../store/home.ts';
import { launcherPath } from '../launcher.ts';
import { ask } from '../programs.ts';
import { leavesChildren, RESTART_DELAY_SECONDS, type ServiceManager, type ServiceName } from './manager.ts';

const BOOTSTRAP_TRIES = 25;

const labelOf = (name: ServiceName): string => `local.mac-pressure.${name}`;
const domain = (): string => `gui/${process.getuid?.()}`;
const targetOf = (name: ServiceName): string => `${domain()}/${labelOf(name)}`;

type PlistValue = string | number | boolean | string[] | { [key: string]: PlistValue };

const escapeXml = (text: string): string => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function plistLines(value: PlistValue): string[] {
  if (typeof value === 'string') return [`<string>${escapeXml(value)}</string>`];
  if (typeof value === 'number') return [`<integer>${value}</integer>`];
  if (typeof value === 'boolean') return [`<${value}/>`];
  if (Array.isArray(value)) return ['<array>', ...indented(value.flatMap(plistLines)), '</array>'];
  const members = Object.entries(value).flatMap(([key, member]) => [`<key>${key}</key>`, ...plistLines(member)]);
  return ['<dict>', ...indented(members), '</dict>'];
}

async function stop(name: ServiceName): Promise<void> {
  ask('launchctl', 'bootout', targetOf(name));
  // `bootout` returns before the job is gone.
  for (let tries = 0; ask('launchctl', 'print', targetOf(name)).ok; tries++) {
    if (tries === BOOTSTRAP_TRIES) throw refusal(`launchd did not stop ${targetOf(name)}`);
    await sleep(SECOND_MS);
  }
}

export const launchd: ServiceManager = {
  isAvailable: () => ask('launchctl', 'print', domain()).ok,
  unitPath: (_, name) => join(userFolder(), 'Library/LaunchAgents', `${labelOf(name)}.plist`),
  unitText: (home, service) =>
    [
      '<?xml version="1.0" encoding="UTF-8"?>',
      '<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">',
      '<plist version="1.0">',
      ...plistLines({
        Label: labelOf(service.name),
        ProgramArguments: [launcherPath(home), ...service.args],
        EnvironmentVariables: service.env,
        RunAtLoad: true,
        KeepAlive: true,
        ThrottleInterval: RESTART_DELAY_SECONDS,
        // Any other type is starved under load, which is when the light matters.
        ProcessType: 'Interactive',
        AbandonProcessGroup: leavesChildren(service),
      }),
      '</plist>\n',
    ].join('\n'),
  isRunning: (_, name) => /^\s*state = running$/m.test(ask('launchctl', 'print', targetOf(name)).output),
  async restart(_, { name }, unitPath) {
    // Only a fresh bootstrap reads the file again, and it fails for some seconds after a bootout.
    await stop(name);
    ask('launchctl', 'enable', targetOf(name));
    for (let tries = 1; ; tries++) {
      const { ok, output } = ask('launchctl', 'bootstrap', domain(), unitPath);
      if (ok) return;
      if (tries === BOOTSTRAP_TRIES) throw refusal(`launchd did not take ${unitPath}: ${output}`);
      await sleep(SECOND_MS);
    }
  },
  stop: (_, name) => stop(name),
  notes: () => [],
};
