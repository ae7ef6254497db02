// The hook's side of the guard: which calls it hears of, and how its decision reaches the agent and the person.

import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { reportSpawnEvent, requestSpawn } from '../admission/guard/guard.ts';
import { type GuardPolicy, type SpawnEvent, spawnEventSchema } from '../admission/guard/spawn-leases.ts';
import {
  type Circumstances,
  commandRefusal,
  OVERRIDE_VARIABLE,
  spawnRefusal,
  spawnWarning,
} from '../admission/guard/wording.ts';
import { CLIENTS } from '../clients/index.ts';
import { weighCommand } from '../clients/recognise.ts';
import { forHeavyWork } from '../core/heavy-work.ts';
import { safeName } from '../core/safe-text.ts';
import type { Verdict } from '../core/verdict.ts';
import { machineWithRoom } from '../netdata/fleet/saved-lights.ts';
import { logEvent } from '../store/event-log.ts';
import type { Home } from '../store/home.ts';
import type { HookCall, LoadConfig } from './call.ts';
import { type HookReply, takesContext } from './output.ts';
import { mayWrap, meansOf } from './warning/means.ts';

const spawnEventOf = (call: HookCall, holder?: string): SpawnEvent => ({ ...spawnEventSchema.parse(call), holder });

const isOverridden = (): boolean => process.env[OVERRIDE_VARIABLE] === '1';

const circumstancesOf = ({ client }: HookCall, home: Home, { minAvailable }: GuardPolicy): Circumstances => ({
  machine: safeName(hostname()),
  elsewhere: machineWithRoom(home, minAvailable),
  workflowAdvice: CLIENTS[client].hooks.subagents.workflowAdvice,
});

function refuse(call: HookCall, home: Home, type: 'spawn-refused' | 'command-refused', reason: string): HookReply {
  logEvent(home, type, reason, { client: call.client });
  return { deny: reason, notice: reason };
}

async function beforeSpawn(call: HookCall, home: Home, load: LoadConfig): Promise<HookReply> {
  const policy = (await load()).guard;
  if (policy.mode === 'off') return {};
  const event = spawnEventOf(call, call.sessionProcess()?.instanceId);
  const decision = await requestSpawn(home, event, policy, isOverridden());
  if (decision.outcome === 'silent') return {};
  const circumstances = circumstancesOf(call, home, policy);
  if (decision.outcome === 'refuse') return refuse(call, home, 'spawn-refused', spawnRefusal(decision, circumstances));
  const warning = spawnWarning(decision, circumstances);
  return takesContext(call) ? { context: warning } : { notice: warning };
}

async function beforeCommand(call: HookCall, home: Home, verdict: Verdict, load: LoadConfig): Promise<HookReply> {
  if (verdict.light !== 'RED' || weighCommand(call.command ?? '') !== 'heavy' || isOverridden()) return {};
  const policy = (await load()).guard;
  if (policy.mode !== 'block' || !policy.heavyCommands) return {};
  const reason = commandRefusal(verdict, circumstancesOf(call, home, policy), mayWrap(meansOf(call)));
  return refuse(call, home, 'command-refused', reason);
}

async function countStart(call: HookCall, home: Home, load: LoadConfig): Promise<void> {
  const policy = (await load()).guard;
  if (policy.mode !== 'off')
    await reportSpawnEvent(home, spawnEventOf(call, call.sessionProcess()?.instanceId), policy);
}

/** Also while the guard is off, since leases from before then must still end. */
async function countEnd(call: HookCall, home: Home, load: LoadConfig): Promise<void> {
  if (existsSync(home.spawnMarker)) await reportSpawnEvent(home, spawnEventOf(call), (await load()).guard);
}

/** Counts subagents, and warns of or refuses what the machine cannot carry. */
export async function guardHook(call: HookCall, home: Home, verdict: Verdict, load: LoadConfig): Promise<HookReply> {
  const { event, tool } = call;
  if (event === 'PreToolUse')
    return tool === 'spawn' ? beforeSpawn(call, home, load) : beforeCommand(call, home, forHeavyWork(verdict), load);
  if (event === 'SubagentStart') await countStart(call, home, load);
  else if (tool === 'spawn' || ['SubagentStop', 'Stop', 'SessionEnd'].includes(event)) await countEnd(call, home, load);
  return {};
}
