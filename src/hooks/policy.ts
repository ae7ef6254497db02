// The parts of a hook that depend on the config: the guard, the queue and the saved threads. Most calls on a lit machine need
// only the warning, so the shell entry sends those to a bundle that leaves these parts out.
import { once } from '../core/once.ts';
import { SECOND_MS } from '../core/units.ts';
import { loadConfig, readConfig } from '../store/config/load.ts';
import { isolated, type Policy } from './answer.ts';
import { continuityHook } from './continuity.ts';
import { guardHook } from './guard.ts';
import { queueHook } from './queue.ts';
import { noteWhatIsOff } from './switched-off.ts';

export const applyPolicy: Policy = async (call, home, verdict) => {
  const reading = once(() => readConfig(home));
  const config = once(() => loadConfig(home, reading()));
  if (call.tool !== 'spawn') await noteWhatIsOff(home, reading);
  const replies = await Promise.all([
    isolated('guard', () => guardHook(call, home, verdict, config)),
    isolated('saved thread', () => continuityHook(call, home, config)),
  ]);
  if (replies.some(({ deny }) => deny)) return replies;
  return [...replies, await isolated('queue', () => queueHook(call, home, config), call.timeoutSeconds * SECOND_MS)];
};
