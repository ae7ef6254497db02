import { basename } from 'node:path';
import { badInput, usageError } from '../core/errors.ts';
import { stepWithCommand } from '../core/fix.ts';
import { printable, quoteName, safeName } from '../core/safe-text.ts';
import { loadConfig } from '../store/config/load.ts';
import { logEvent } from '../store/event-log.ts';
import type { Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { sendNotification } from './send.ts';
import { titled } from './wording.ts';

export const MAX_NOTE_CHARS = 4000;
const KEPT_CULPRITS = 5;
const KEPT_PROCESSES = 20;

interface Escalation {
  /** One line that says it all. */
  text: string;
  isRecorded: boolean;
  isNotified: boolean;
}

/** Records why a run stopped, with the verdict, and tells the person. Each is tried even if the other fails. */
export async function escalate(home: Home, rawNote: string, cwd: string): Promise<Escalation> {
  if (rawNote.length > MAX_NOTE_CHARS) {
    throw badInput(`the note has ${rawNote.length} characters, and the limit is ${MAX_NOTE_CHARS}`);
  }
  const note = printable(rawNote, MAX_NOTE_CHARS).trim();
  if (!note) throw usageError('the note is empty: say why the run stopped');

  const current = readEffectiveVerdict(home);
  const culprits = current.culprits
    .slice(0, KEPT_CULPRITS)
    .map((culprit) => ({ ...culprit, processes: culprit.processes.slice(0, KEPT_PROCESSES) }));
  const project = safeName(basename(cwd));
  const title = `A run in ${quoteName(project)} stopped while ${current.light}`;
  const text = `${title}: ${note}`;
  const details = { note, project, light: current.light, source: current.source, verdict: { ...current, culprits } };
  const isRecorded = logEvent(home, 'escalation', text, details);

  const [culprit] = culprits;
  const cause = culprit
    ? [culprit.text, stepWithCommand(culprit.fix)]
    : [current.reasons[0]?.text ?? current.fault?.cause];
  const body = [printable(note, 400), ...cause].filter(Boolean).join('\n');
  const isNotified = await sendNotification(await loadConfig(home), titled(title, current.source), body);
  return { text, isRecorded, isNotified };
}
