import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SECOND_MS } from '../../core/units.ts';
import { VERDICT_LIFE_MS, type Verdict } from '../../core/verdict.ts';
import { tryParseJson, writeAtomically } from '../../store/files.ts';
import { homeAt } from '../../store/home.ts';

const TRIAL_TEXT = 'a trial by doctor';
const TIMEOUT_MS = 20 * SECOND_MS;

function trialVerdict(at: number): Verdict {
  const reasons: Verdict['reasons'] = [{ alert: 'trial', resource: 'other', light: 'YELLOW', text: TRIAL_TEXT }];
  const origin = { engine: 'builtin', source: 'live' } as const;
  return { v: 1, light: 'YELLOW', at, expiresAt: at + VERDICT_LIFE_MS, ...origin, reasons, culprits: [], blind: [] };
}

/** Runs a registered command as its client would, against a made-up YELLOW in a temporary home. */
export function hookAnswers(command: string, event: string, clientEnv: NodeJS.ProcessEnv = {}): boolean {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'mac-pressure-')));
  try {
    writeAtomically(home.verdict, JSON.stringify(trialVerdict(Date.now())));
    const { stdout } = spawnSync('/bin/sh', ['-c', command], {
      input: JSON.stringify({ session_id: 'doctor', hook_event_name: event, cwd: home.root, prompt: '' }),
      env: { PATH: process.env.PATH, HOME: process.env.HOME, MAC_PRESSURE_HOME: home.root, ...clientEnv },
      encoding: 'utf8',
      timeout: TIMEOUT_MS,
    });
    const reply = tryParseJson(stdout) as { hookSpecificOutput?: { additionalContext?: string } } | undefined;
    return reply?.hookSpecificOutput?.additionalContext?.includes(TRIAL_TEXT) ?? false;
  } finally {
    rmSync(home.root, { recursive: true, force: true });
  }
}
