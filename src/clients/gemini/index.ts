import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '../client.ts';
import { hooks } from './hooks.ts';
import { processes } from './processes.ts';
import { setup } from './setup.ts';

export const gemini: Client<'gemini'> = {
  id: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  folder: (env) => join(env.GEMINI_CLI_HOME || env.HOME || homedir(), '.gemini'),
  processes,
  hooks,
  setup,
  headlessJob: undefined,
};
