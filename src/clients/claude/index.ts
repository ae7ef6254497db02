import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '../client.ts';
import { headlessJob } from './headless-job.ts';
import { hooks } from './hooks.ts';
import { processes } from './processes.ts';
import { setup } from './setup.ts';

export const claude: Client<'claude'> = {
  id: 'claude',
  title: 'Claude Code',
  command: 'claude',
  folder: (env) => env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'),
  processes,
  hooks,
  setup,
  headlessJob,
};
