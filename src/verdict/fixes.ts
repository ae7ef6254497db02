import { largest } from '../model/lists.ts';
import type { ProcessKind } from '../model/snapshot.ts';
import type { Fix } from '../model/verdict.ts';
import { type Group, leadersOf } from '../signals/groups.ts';
import { isTool } from '../signals/leftovers.ts';
import type { WatchedProcess } from '../signals/observation.ts';
import { sessionsOf } from './wording.ts';

const CROWD = 4;

export const WAIT: Fix = {
  action: 'wait',
  text: 'let it finish, and start nothing heavy',
  command: 'mac-pressure wait',
};
const KILL: Fix = { action: 'kill', text: 'end it with the verified kill' };
const KILL_SEARCH: Fix = { action: 'kill', text: 'end it, and do not run the same search again' };
const REDUCE_FANOUT: Fix = {
  action: 'reduce-fanout',
  text: 'stop some of its subagents or workers, and run heavy steps one at a time through mac-pressure run',
};

const PERSONS_STEP: Partial<Record<ProcessKind, string>> = {
  browser: 'close tabs, or restart the browser',
  editor: 'close windows, or restart the editor',
  terminal: 'close tabs, or restart the terminal',
  vm: 'stop the VM, or give it less',
  model: 'unload the model, or use a smaller one',
  server: 'stop the server if it is not needed',
  app: 'quit or restart the app',
  system: 'save work and reboot if it goes on',
};

export const askPerson = (step: string): Fix => ({ action: 'ask-person', text: `ask the person to ${step}` });

export function closeSessions(members: WatchedProcess[], then = ''): Fix {
  const pids = sessionsOf(members).map(({ pid }) => pid);
  return {
    action: 'close-session',
    text: `the person closes ${pids.length > 1 ? 'them' : 'the session'}; the thread is saved first${then}`,
    command: `mac-pressure sessions close ${pids.join(' ')}`,
  };
}

/** Whether its number is the trouble, and not any one of them. */
export const isCrowd = ({ members }: Group): boolean => leadersOf(members).length >= CROWD;

export interface Case {
  uid: number;
  /** The group is the cause by itself, and will not end by itself. Only then is a living session's work killed. */
  isRunaway: boolean;
}

/** The step that ends or shrinks a group, and who takes it. */
export function fixFor(group: Group, { uid, isRunaway }: Case): Fix {
  const { role, members } = group;
  if (role === 'session') return closeSessions(members);
  if (role === 'foreign') return fixForForeign(members, uid);
  const isKillable = members.every((member) => isTool(member, uid) || member.reading.zombie);
  if (isKillable && (role === 'leftover' || isRunaway)) {
    return members.some(({ reading }) => reading.kind === 'search') ? KILL_SEARCH : KILL;
  }
  if (role === 'mcp') return fixForMcp(group);
  if (role === 'runner' && isCrowd(group)) {
    const text = 'remove the status line or hook that keeps starting it, or point that at an installed program';
    return { action: 'change-setting', text };
  }
  return members.length >= CROWD ? REDUCE_FANOUT : WAIT;
}

function fixForMcp(group: Group): Fix {
  const { members } = group;
  const isHoarded = sessionsOf(members).length === 1 && isCrowd(group);
  if (isHoarded) return closeSessions(members, '; then remove that MCP server unless it is needed');
  const text = 'remove that MCP server, or configure it only for the projects that need it';
  return { action: 'change-setting', text, command: 'mac-pressure sessions' };
}

function fixForForeign(members: WatchedProcess[], uid: number): Fix {
  const { kind } = (largest(members, ({ bytes }) => bytes) as WatchedProcess).reading;
  const mayEnd = ({ reading, isKept }: WatchedProcess): boolean =>
    reading.kind === 'server' && reading.uid === uid && !isKept;
  const isKillable = members.every((member) => isTool(member, uid) || mayEnd(member));
  const fix = askPerson(PERSONS_STEP[kind] ?? 'stop it if it is not needed');
  return isKillable ? { ...fix, killWithConsent: true } : fix;
}
