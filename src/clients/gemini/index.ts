import { join } from 'node:path';
import { userFolder } from '../../store/home.ts';
import type { Client } from '../client.ts';
import { hooks } from './hooks.ts';
import { permissions } from './permissions.ts';
import { processes } from './processes.ts';
import { sessions } from './sessions.ts';
import { setup } from './setup.ts';
import { transcripts } from './transcripts.ts';

export const gemini: Client<'gemini'> = {
  id: 'gemini',
  title: 'Gemini CLI',
  command: 'gemini',
  folder: (env) => join(env.GEMINI_CLI_HOME || userFolder(env), '.gemini'),
  folderVariables: ['GEMINI_CLI_HOME'],
  processes,
  sessions,
  transcripts,
  hooks,
  setup,
  permissions,
  headlessJob: undefined,
};
