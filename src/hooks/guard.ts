import { hostname } from 'node:os';
import { hasSpawnLeases, reportSpawnEvent, requestSpawn } from '../admission/guard/guard.ts';
import { type GuardPolicy, spawnEventOf } from '../admission/guard/spawn-leases.ts';
import {
  commandRefusal,
  OVERRIDE_VARIABLE,
  type Place,
  spawnRefusal,
  spawnWarning,
} from '../admission/guard/wording.ts';
import type { HookCall, HookHandler, HookReply } from '../clients/hook-call.ts';
import { safeName } from '../core/safe-text.ts';
import { machineWithRoom } from '../netdata/fleet/room.ts';
import { weighCommand } from '../programs/weigh.ts';
import { loadConfig } from '../store/config/load.ts';
import { logEvent } from '../store/event-log.ts';
import { findHome, type Home } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/read-verdict.ts';

const isOverridden = (): boolean => process.env[OVERRIDE_VARIABLE] === '1';

const placeOf = (home: Home, { minAvailable }: GuardPolicy): Place => ({
  host: safeName(hostname()),
  elsewhere: machineWithRoom(home, minAvailable),
});

function refuse(home: Home, type: 'spawn-refused' | 'command-refused', call: HookCall, reason: string): HookReply {
  logEvent(home, type, reason, { client: call.client });
  return { deny: reason, notice: reason };
}

async function answerSpawn(home: Home, call: HookCall, policy: GuardPolicy): Promise<HookReply> {
  const weighing = await requestSpawn(
    home,
    spawnEventOf(call, call.sessionProcess()?.instanceId),
    policy,
    isOverridden(),
  );
  if (weighing.outcome === 'silent') return {};
  if (weighing.outcome === 'refuse')
    return refuse(home, 'spawn-refused', call, spawnRefusal(weighing, placeOf(home, policy)));
  const warning = spawnWarning(weighing, placeOf(home, policy));
  // Gemini passes no context to its model before a tool.
  return call.client === 'gemini' ? { notice: warning } : { context: warning };
}

function answerCommand(home: Home, call: HookCall, policy: GuardPolicy): HookReply {
  if (policy.mode !== 'block' || !policy.heavyCommands || isOverridden()) return {};
  const verdict = readEffectiveVerdict(home);
  if (verdict.light !== 'RED' || weighCommand(call.command ?? '') !== 'heavy') return {};
  return refuse(home, 'command-refused', call, commandRefusal(verdict, placeOf(home, policy)));
}

function concernsGuard(home: Home, { event, tool }: HookCall): boolean {
  if (event === 'PreToolUse') return tool === 'spawn' || tool === 'shell';
  if (event === 'SubagentStart') return true;
  const isEnding = tool === 'spawn' || ['SubagentStop', 'Stop', 'SessionEnd'].includes(event);
  return isEnding && hasSpawnLeases(home);
}

async function answer(home: Home, call: HookCall): Promise<HookReply> {
  if (!concernsGuard(home, call)) return {};
  const { guard: policy } = await loadConfig(home);
  if (policy.mode === 'off' && (call.event === 'PreToolUse' || call.event === 'SubagentStart')) return {};
  if (call.event === 'PreToolUse') return (call.tool === 'spawn' ? answerSpawn : answerCommand)(home, call, policy);
  const holder = call.event === 'SubagentStart' ? call.sessionProcess()?.instanceId : undefined;
  await reportSpawnEvent(home, spawnEventOf(call, holder), policy);
  return {};
}

/** Counts subagents, and warns of or refuses what the machine cannot carry. Any fault of ours lets the call through. */
export const guardHook: HookHandler = (call) => answer(findHome(), call).catch(() => ({}));
