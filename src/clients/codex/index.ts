import { join } from 'node:path';
import { userFolder } from '../../store/home.ts';
import type { Client } from '../client.ts';
import { hooks } from './hooks.ts';
import { permissions } from './permissions.ts';
import { processes } from './processes.ts';
import { sessions } from './sessions.ts';
import { setup } from './setup.ts';
import { transcripts } from './transcripts.ts';

export const codex: Client<'codex'> = {
  id: 'codex',
  title: 'Codex',
  command: 'codex',
  folder: (env) => env.CODEX_HOME || join(userFolder(env), '.codex'),
  folderVariables: ['CODEX_HOME'],
  processes,
  sessions,
  transcripts,
  hooks,
  setup,
  permissions,
  headlessJob: undefined,
};
