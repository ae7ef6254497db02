// A listener is a session or one of its subagents. What each has heard is kept in file names, so that the shell entry
// can see it with a glob:
//   <listener>                the listener exists, and was last seen at the file's time
//   <listener>.<LIGHT>.<hash> its last warning; holds its session's process, where known
//   before.<listener>         a warning given before a tool call, which counts as heard only if that call succeeds
// Creating and removing a file are atomic, so of several hooks that run at once, only one speaks.

import { rmSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLIENTS } from '../../clients/index.ts';
import { elapsedMs } from '../../core/cadence.ts';
import { attempt, succeeds } from '../../core/errors.ts';
import { shortHash } from '../../core/hash.ts';
import { DAY_MS, MINUTE_MS } from '../../core/units.ts';
import type { Light } from '../../core/verdict.ts';
import { lifeOf } from '../../process/identity.ts';
import { inFolderOf, tryList, tryReadText } from '../../store/files.ts';
import type { Home } from '../../store/home.ts';
import type { HookFlags } from '../flags.ts';
import type { Digest } from './news.ts';

export const LISTENER_SILENCE_MS = 30 * MINUTE_MS;
export const FOLDER_SILENCE_MS = 7 * DAY_MS;

const TOLD_BEFORE = 'before.';

export interface Listener {
  name: string;
  heard?: Digest;
}

/** The shell entry never reads the payload, so a folder is named for what it can see: a session, or a client's PID. */
export interface ListenerFolder {
  /** `hooks/mac-pressure-hook` works out the same path. */
  path: string;
  /** The `--seen` flag. Left out when the shell entry cannot tell this session's calls from those of others. */
  seen?: string;
  /** The folder is named for a process, which may serve many sessions. */
  isShared: boolean;
}

export function listenerFolderOf(
  home: Home,
  flags: HookFlags,
  sessionId: string | undefined,
  env: NodeJS.ProcessEnv,
): ListenerFolder {
  const { sessionVariable } = CLIENTS[flags.client].hooks;
  const named = sessionVariable && env[sessionVariable];
  const key = named || flags.caller || '';
  const isUsable = /^[0-9A-Za-z-]+$/.test(key);
  // A variable that names another session was inherited from an outer client.
  const isOwn = isUsable && (!named || named === sessionId);
  return {
    path: join(home.listeners, `${flags.client}-${isUsable ? key : 'any'}`),
    seen: isOwn ? flags.seen : undefined,
    isShared: !named,
  };
}

/** Ids are outside text, so only their hashes become file names. */
export const listenerName = (sessionId = '', agentId?: string): string =>
  `s${shortHash(sessionId)}${agentId ? `_${shortHash(agentId)}` : ''}`;
export const sessionOf = (listener: string): string => listener.replace(/_.*/, '');
export const isSubagent = (listener: string): boolean => listener.includes('_');

const silenceMs = (path: string, now: number): number =>
  elapsedMs(statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0, now);

/** Every write may fail: a home that cannot be written must not silence a warning. */
export class Listeners {
  constructor(private readonly folder: string) {}

  list(): Listener[] {
    const listeners = new Map<string, Listener>();
    for (const file of tryList(this.folder).filter((name) => name.startsWith('s'))) {
      const [name = '', light, hash] = file.split('.');
      listeners.set(name, { name, heard: hash ? { light: light as Light, hash } : listeners.get(name)?.heard });
    }
    return [...listeners.values()];
  }

  find(listener: string): Listener | undefined {
    return this.list().find(({ name }) => name === listener);
  }

  noteSeen(listener: string): void {
    this.write(listener, '', 'w');
  }

  /** False when another hook has just delivered the same warning. */
  noteHeard(listener: string, digest: Digest, instanceId = ''): boolean {
    const file = `${listener}.${digest.light}.${digest.hash}`;
    const isFirst = this.write(file, instanceId, 'wx') !== 'EEXIST';
    for (const earlier of this.warningsOf(listener)) if (earlier !== file) this.remove(earlier);
    return isFirst;
  }

  noteToldBefore(listener: string, { light, hash }: Digest, toolUseId = ''): void {
    this.write(`${TOLD_BEFORE}${listener}`, `${shortHash(toolUseId)} ${light} ${hash}`, 'w');
  }

  /** The warning that was given before this tool call, if any. */
  takeToldBefore(listener: string, toolUseId = ''): Digest | undefined {
    const file = `${TOLD_BEFORE}${listener}`;
    const [call, light, hash] = tryReadText(join(this.folder, file))?.split(' ') ?? [];
    const isOfThisCall = call === shortHash(toolUseId) && this.remove(file);
    return isOfThisCall && hash ? { light: light as Light, hash } : undefined;
  }

  /** False when another hook has just given the all-clear, or when it cannot be recorded and so would be repeated. */
  noteAllClear(listener: string): boolean {
    return this.warningsOf(listener).filter((file) => this.remove(file)).length > 0;
  }

  /** Forgetting a session forgets its subagents too. */
  forget(listener: string): void {
    for (const file of tryList(this.folder)) {
      const [name = ''] = file.replace(TOLD_BEFORE, '').split('.');
      if (name === listener || sessionOf(name) === listener) this.remove(file);
    }
  }

  /** Drops listeners that ended without a word, since each would make every call of the others start Node. */
  forgetDeparted(current: string, now: number): void {
    for (const { name } of this.list().filter(({ name }) => name !== current && name !== sessionOf(current))) {
      attempt(() => {
        if (silenceMs(join(this.folder, name), now) > LISTENER_SILENCE_MS || this.hasDied(name, current))
          this.forget(name);
      });
    }
  }

  /** Removes the folder, and with it the folders that have long been silent. */
  close(now: number): void {
    const parent = dirname(this.folder);
    for (const folder of tryList(parent).map((name) => join(parent, name))) {
      attempt(() => {
        if (folder === this.folder || silenceMs(folder, now) > FOLDER_SILENCE_MS) rmSync(folder, { recursive: true });
      });
    }
  }

  private hasDied(listener: string, current: string): boolean {
    if (sessionOf(listener) === sessionOf(current)) return false;
    const [instanceId] = this.warningsOf(listener).map((file) => tryReadText(join(this.folder, file)));
    return instanceId ? lifeOf(instanceId) === 'gone' : false;
  }

  private warningsOf(listener: string): string[] {
    return tryList(this.folder).filter((file) => file.startsWith(`${listener}.`));
  }

  private write(file: string, content: string, flag: 'w' | 'wx'): string | undefined {
    const path = join(this.folder, file);
    return attempt(() => inFolderOf(path, () => writeFileSync(path, content, { flag, mode: 0o600 })));
  }

  private remove(file: string): boolean {
    return succeeds(() => unlinkSync(join(this.folder, file)));
  }
}
