import { VERDICT_LIFE_MS } from '../../../src/core/verdict.ts';
import { Publisher } from '../../../src/monitor/publisher.ts';
import type { Home } from '../../../src/store/home.ts';
import { lit } from '../../support/lit-verdicts.ts';

/** Stands in for the monitor, so that the light does not depend on this machine. */
export function publishLight(home: Home, light: 'GREEN' | 'RED'): void {
  const at = Date.now();
  const calm = { v: 1, light, at, expiresAt: at + VERDICT_LIFE_MS, engine: 'builtin', source: 'live', blind: [] };
  const publisher = new Publisher(home, () => {});
  publisher.publish({ ...calm, reasons: [], culprits: [], ...(light === 'RED' && lit(light)) });
  publisher.close();
}
