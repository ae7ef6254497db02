import { join } from 'node:path';
import { userFolder } from '../../store/home.ts';
import type { Client } from '../client.ts';
import { headlessJob } from './headless-job.ts';
import { hooks } from './hooks.ts';
import { permissions } from './permissions.ts';
import { processes } from './processes.ts';
import { sessions } from './sessions.ts';
import { setup } from './setup.ts';
import { transcripts } from './transcripts.ts';

export const claude: Client<'claude'> = {
  id: 'claude',
  title: 'Claude Code',
  command: 'claude',
  folder: (env) => env.CLAUDE_CONFIG_DIR || join(userFolder(env), '.claude'),
  folderVariables: ['CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_TMPDIR'],
  processes,
  sessions,
  transcripts,
  hooks,
  setup,
  permissions,
  headlessJob,
};
