// Holds a heavy command until there is room for it, while protect is on, and tells the agent of the wait.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { fingerprint } from '../admission/fingerprint.ts';
import { projectRootOf } from '../admission/peaks.ts';
import { longestHoldSeconds } from '../clients/hooks.ts';
import { CLIENTS, clientTitle } from '../clients/index.ts';
import { weighCommand } from '../clients/recognise.ts';
import { quoteName } from '../core/safe-text.ts';
import type { SessionRef } from '../core/session.ts';
import { formatDuration, SECOND_MS } from '../core/units.ts';
import { leaveNote } from '../protect/notes.ts';
import { holdCommand, reportReturn, type Wait } from '../protect/queue/hold.ts';
import { logEvent } from '../store/event-log.ts';
import type { Home } from '../store/home.ts';
import type { HookCall, LoadConfig } from './call.ts';
import { type HookReply, takesContext } from './output.ts';

/** A shorter wait is only one command handing over to the next. */
const WORTH_TELLING_MS = SECOND_MS;

const ENDINGS: Record<Wait['end'], string> = {
  room: 'It then ran unchanged.',
  'time-up':
    'The longest hold was over before there was room, so it ran unchanged. Start no more heavy work beside it.',
  released: 'Protect then stopped holding commands, so it ran unchanged.',
};

function tell(call: HookCall, home: Home, session: SessionRef, label: string, wait: Wait): HookReply {
  const { heldMs, hold, end } = wait;
  if (heldMs < WORTH_TELLING_MS) return {};
  const why = `for ${formatDuration(heldMs)}: ${hold.text}`;
  const details = { client: call.client, heldMs: Math.round(heldMs), cause: hold.cause, end };
  logEvent(home, 'held', `Held a command of ${label} ${why}`, details);
  const text = `mac-pressure held this command ${why}. ${ENDINGS[end]} The wait was no fault of the command.`;
  if (takesContext(call)) return { context: text, hasWaited: true };
  leaveNote(home, session, text);
  return { hasWaited: true };
}

export async function queueHook(call: HookCall, home: Home, load: LoadConfig): Promise<HookReply> {
  const { event, client, command: line = '', cwd = '/' } = call;
  const isBefore = event === 'PreToolUse';
  if (!existsSync(isBefore ? home.protectOn : home.commandMarker) || weighCommand(line) !== 'heavy') return {};
  const clientProcess = call.sessionProcess();
  const session = call.session();
  if (!clientProcess || !session) return {};
  const toolCall = { session, call: fingerprint(home, [call.toolUseId ?? line]) };
  if (!isBefore) {
    await reportReturn(home, toolCall, event === 'PostToolUseFailure' ? 'failed' : 'returned');
    return {};
  }

  const config = await load();
  const label = `${clientTitle(client)} in ${quoteName(basename(projectRootOf(cwd)))}`;
  const patienceMs = (longestHoldSeconds(call.timeoutSeconds) - process.uptime()) * SECOND_MS;
  const wait = await holdCommand(home, config, {
    ...toolCall,
    line,
    cwd,
    label,
    client: clientProcess.instanceId,
    startsCommandsTogether: CLIENTS[client].hooks.startsCommandsTogether,
    maxHoldMs: Math.min(config.protect.maxHold, patienceMs),
  });
  return wait ? tell(call, home, session, label, wait) : {};
}
