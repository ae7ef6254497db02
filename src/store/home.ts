import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** The folder that holds everything of ours. */
export interface Home {
  root: string;
  config: string;
  /** The user's rule files. */
  rules: string;
  /** Holds no secret, so that a container can mount it. */
  published: string;
  verdict: string;
  /** One line for the shell hook: `LIGHT AT_SECONDS EXPIRES_SECONDS CHANGE`. */
  light: string;
  /** Exists after `mac-pressure off`. */
  off: string;
  /** Working files, each of which can be lost without harm. */
  state: string;
  history: string;
  logs: string;
}

export function homeAt(root: string): Home {
  const published = join(root, 'published');
  return {
    root,
    config: join(root, 'config.yaml'),
    rules: join(root, 'health.d'),
    published,
    verdict: join(published, 'verdict.json'),
    light: join(published, 'light'),
    off: join(root, 'off'),
    state: join(root, 'state'),
    history: join(root, 'history'),
    logs: join(root, 'logs'),
  };
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  return homeAt(resolve(env.MAC_PRESSURE_HOME || join(env.HOME || homedir(), '.mac-pressure')));
}

/** Creates the folder, and any parent that is missing, for the user alone. */
export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}
