// The parts of a hook that depend on the config: the guard and the saved threads. Most calls on a lit machine need
// only the warning, so the shell entry sends those to a bundle that leaves these parts out.
import { isolated, type Policy } from './answer.ts';
import { continuityHook } from './continuity.ts';
import { guardHook } from './guard.ts';
import { noteWhatIsOff } from './switched-off.ts';

export const applyPolicy: Policy = async (call, home, verdict) => {
  if (call.tool !== 'spawn') await noteWhatIsOff(home);
  return Promise.all([
    isolated('guard', () => guardHook(call, home, verdict)),
    isolated('saved thread', () => continuityHook(call, home)),
  ]);
};
