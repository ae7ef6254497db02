import type { Home } from '../host/home.ts';
import { readEffectiveVerdict } from '../host/read-verdict.ts';
import type { Conditions } from './conditions.ts';

export function readConditions(home: Home): Conditions {
  const verdict = readEffectiveVerdict(home);
  return { verdict, room: verdict.room };
}
