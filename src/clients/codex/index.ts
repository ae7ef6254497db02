import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '../client.ts';
import { hooks } from './hooks.ts';
import { processes } from './processes.ts';
import { setup } from './setup.ts';

export const codex: Client<'codex'> = {
  id: 'codex',
  title: 'Codex',
  command: 'codex',
  folder: (env) => env.CODEX_HOME || join(env.HOME || homedir(), '.codex'),
  processes,
  hooks,
  setup,
  headlessJob: undefined,
};
