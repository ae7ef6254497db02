// What an agent is able to run, so that a warning names no step that its client would deny.

import { CLIENTS } from '../../clients/index.ts';
import { readInvocation } from '../../clients/invocation.ts';
import { type CommandAccess, hasFixRules, type SessionStart } from '../../clients/permissions.ts';
import { tryLook } from '../../core/errors.ts';
import { once } from '../../core/once.ts';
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

function argumentsOf({ client, callerPid }: HookCall): string[] {
  const pid = callerPid();
  return (pid && tryLook(() => readInvocation(pid, CLIENTS[client].command).words)) || [];
}

export function meansOf(call: HookCall): Means {
  const { permissions, folder, setup } = CLIENTS[call.client];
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
    mayRunEnd: hasFixRules(permissions, start.folder, setup.settingsFile),
  };
}
