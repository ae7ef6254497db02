// How a session is named in text.

import { quoteName } from '../core/safe-text.ts';
import { clientTitle } from './index.ts';

interface Named {
  pid: number;
  client?: string;
  project?: string;
  /** Then `pid` is its server's. */
  isHosted?: boolean;
}

export const inProject = (project: string | undefined): string => (project ? ` in ${quoteName(project)}` : '');

/** In a sentence, such as `Codex session 12 in shop`. */
export function nameSession({ client, project, pid, isHosted }: Named): string {
  const title = clientTitle(client);
  if (!isHosted) return `${title} session ${pid}${inProject(project)}`;
  return `a ${client ? `${title} ` : ''}session${inProject(project)} under server ${pid}`;
}

/** In a list of sessions, and in what refers to one: `12 (shop)`. */
export const sessionLabel = ({ pid, project }: Named): string => `${pid}${project ? ` (${quoteName(project)})` : ''}`;
