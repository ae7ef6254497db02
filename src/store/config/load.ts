// Reads config.yaml. A fault in it never stops a command: see recover.ts.
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { succeeds } from '../../core/errors.ts';
import { tryReadText, writeAtomically } from '../files.ts';
import type { Home } from '../home.ts';
import { openYaml } from '../yaml/read.ts';
import { type ConfigReading, interpret } from './interpret.ts';
import { type Config, configSchema } from './schema.ts';

export type { ConfigReading };

export const defaultConfig = (): Config => configSchema.parse({});

/** Never throws, and writes nothing. `lastChosen` stands in for the copy that `rememberConfig` saves. */
export async function readConfig(home: Home, machine = hostname(), lastChosen?: unknown): Promise<ConfigReading> {
  try {
    const document = await openYaml(home.config);
    if (!document) return { config: defaultConfig(), faults: [] };
    return { config: interpret(document, document.value, machine), faults: [], chosen: document.value ?? {} };
  } catch {
    return (await import('./recover.ts')).recoverConfig(home, machine, lastChosen);
  }
}

/** Saves what is in force, for when the file next has a fault. Returns whether the disk took it. */
export function rememberConfig(home: Home, { chosen }: ConfigReading): boolean {
  const [path, text] = [home.lastGoodConfig, JSON.stringify(chosen)];
  return succeeds(() => {
    if (chosen === undefined) rmSync(path, { force: true });
    else if (tryReadText(path) !== text) writeAtomically(path, text);
  });
}

/** A sentence for each fault, with what follows from it. */
export const noticesOn = ({ faults }: ConfigReading): string[] =>
  faults.map((fault) => `${fault.replace(/(?<!\?)$/, '.')} Keeping the last good config for that part.`);

/** For a command that is about to act on the config. Faults go to standard error. */
export async function loadConfig(home: Home, read = readConfig(home)): Promise<Config> {
  const reading = await read;
  rememberConfig(home, reading);
  for (const notice of noticesOn(reading)) console.error(`mac-pressure: ${notice}`);
  return reading.config;
}
