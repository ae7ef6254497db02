// Runs a registered hook as its client would, against a made-up YELLOW in a temporary home.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { eventNameOf } from '../../clients/hooks.ts';
import { CLIENTS, type ClientId } from '../../clients/index.ts';
import { SECOND_MS } from '../../core/units.ts';
import { VERDICT_LIFE_MS, type Verdict } from '../../core/verdict.ts';
import { tryParseJson, writeAtomically } from '../../store/files.ts';
import { homeAt } from '../../store/home.ts';
import type { HookSettings } from '../settings/hook-entries.ts';

const TRIAL_TEXT = 'a trial by doctor';
const TIMEOUT_MS = 20 * SECOND_MS;

function trialVerdict(at: number): Verdict {
  const reasons: Verdict['reasons'] = [{ alert: 'trial', resource: 'other', light: 'YELLOW', text: TRIAL_TEXT }];
  const origin = { engine: 'builtin', source: 'live' } as const;
  return { v: 1, light: 'YELLOW', at, expiresAt: at + VERDICT_LIFE_MS, ...origin, reasons, culprits: [], blind: [] };
}

export function answersPrompts(client: ClientId, hooks: HookSettings, clientEnv: NodeJS.ProcessEnv = {}): boolean {
  const event = eventNameOf(CLIENTS[client].hooks, 'UserPromptSubmit');
  const command = hooks[event]?.[0]?.hooks[0]?.command;
  if (command === undefined) return false;
  const home = homeAt(mkdtempSync(join(tmpdir(), 'mac-pressure-')));
  try {
    writeAtomically(home.verdict, JSON.stringify(trialVerdict(Date.now())));
    const { stdout } = execaSync('/bin/sh', ['-c', command], {
      input: JSON.stringify({ session_id: 'doctor', hook_event_name: event, cwd: home.root, prompt: '' }),
      env: { PATH: process.env.PATH, HOME: process.env.HOME, MAC_PRESSURE_HOME: home.root, ...clientEnv },
      extendEnv: false,
      reject: false,
      timeout: TIMEOUT_MS,
    });
    return tryParseJson(stdout) !== undefined && stdout.includes(TRIAL_TEXT);
  } finally {
    rmSync(home.root, { recursive: true, force: true });
  }
}
