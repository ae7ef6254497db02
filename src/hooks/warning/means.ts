// What an agent is able to run, so that a warning names no step that its client would deny.

import { join } from 'node:path';
import { CLIENTS, type ClientId } from '../../clients/index.ts';
import { readInvocation } from '../../clients/invocation.ts';
import type { CommandAccess, SessionStart } from '../../clients/permissions.ts';
import { tryLook } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
import { tryReadText } from '../../store/files.ts';
import type { HookCall } from '../call.ts';

export interface Means {
  commands: CommandAccess;
  isSandboxed: boolean;
  /** The rules of `install --allow-fixes` are in place. */
  mayRunEnd: boolean;
}

export const ALL_MEANS: Means = { commands: 'any', isSandboxed: false, mayRunEnd: false };

/** No rule that allows a command, or lets it out of a sandbox, matches it behind `mac-pressure run`. */
export const mayWrap = ({ commands, isSandboxed }: Means): boolean => commands === 'any' && !isSandboxed;

/** Goes by the client's own files, since the person may have taken a rule out. */
function hasFixRules(client: ClientId, folder: string): boolean {
  const { permissions, setup } = CLIENTS[client];
  const { ruleFile, listedRules } = permissions;
  if (ruleFile) return tryReadText(join(folder, ruleFile.path))?.includes(ruleFile.text) ?? false;
  const text = tryReadText(join(folder, setup.settingsFile)) ?? '';
  return listedRules.every(({ list, rule }) => {
    const rules = tryLook(() => list.reduce((value, key) => value[key], JSON.parse(text.trimStart())));
    return Array.isArray(rules) && rules.includes(rule);
  });
}

function argumentsOf({ client, callerPid }: HookCall): string[] {
  const pid = callerPid();
  return (pid && tryLook(() => readInvocation(pid, CLIENTS[client].command).words)) || [];
}

export function meansOf(call: HookCall): Means {
  const { permissions, folder } = CLIENTS[call.client];
  const start: SessionStart = {
    mode: call.permissionMode,
    words: once(() => argumentsOf(call)),
    folder: folder(process.env),
    env: process.env,
  };
  const access = permissions.accessOf(start);
  return {
    commands: access === 'asked' && call.conduct === 'autonomous' ? 'listed' : access,
    isSandboxed: permissions.isSandboxed(start),
    mayRunEnd: hasFixRules(call.client, start.folder),
  };
}
