// Steps that `install` and `doctor` both leave to the user. Each is `undefined` when it is not needed.

import { shellWord } from '../core/safe-text.ts';
import { findNetdata, GET_NETDATA } from '../netdata/instance/find.ts';
import type { Home } from '../store/home.ts';
import { launcherPath } from './launcher.ts';
import { findProgram, lastingPath } from './programs.ts';

export const CODEX_TRUST_STEP = 'start codex, type /hooks, and trust the mac-pressure hooks';

export function pathAdvice(home: Home): string | undefined {
  if (findProgram('mac-pressure', lastingPath())) return undefined;
  const line = `export PATH=${shellWord(launcherPath(home, ''))}:"$PATH"`;
  return `Agents cannot run the fixes until mac-pressure is on PATH. Add to your shell's profile: ${line}`;
}

export const netdataAdvice = (): string | undefined =>
  findNetdata()
    ? undefined
    : `The built-in engine stands in for Netdata. For the dashboard and the fleet: ${GET_NETDATA}`;
