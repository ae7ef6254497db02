import { rmSync } from 'node:fs';
import { uptime } from 'node:os';
import * as z from 'zod/mini';
import { isRaised, raisedIn } from '../../core/alert.ts';
import type { Sample } from '../../core/chart.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { stateFile } from '../../store/state-file.ts';
import type { EngineOptions } from '../engine-interface.ts';
import { BuiltinEngine } from './engine.ts';

const SAVE_EVERY_MS = MINUTE_MS;
/** After a longer break, what was raised says little about the machine. */
const SAVED_LIFE_MS = 5 * MINUTE_MS;

const savedAlerts = stateFile(
  z.object({
    at: z.number(),
    setBackSeconds: z.number(),
    alerts: z.record(
      z.string(),
      z.object({ raised: z.optional(z.enum(['WARNING', 'CRITICAL'])), value: z.nullable(z.number()) }),
    ),
  }),
);

type Options = Pick<EngineOptions, 'home' | 'os' | 'rules' | 'isLive'>;

/**
 * Hands raised alerts on to the next monitor, so that a restart in the middle of trouble is not GREEN. Windows are not
 * kept: an alert with a lookup stays as it was until its window has filled again.
 */
class PersistentEngine extends BuiltinEngine {
  private readonly path: string;
  private saved?: { raised: string; at: number };

  constructor({ home, os, rules }: Options) {
    super(rules, os);
    this.path = home.raisedAlerts;
    this.restore();
  }

  override feed(sample: Sample): void {
    super.feed(sample);
    const { at } = sample;
    const raised = raisedIn(this.report().alerts);
    if (raised === this.saved?.raised && (!raised || Math.abs(at - this.saved.at) < SAVE_EVERY_MS)) return;
    this.saved = { raised, at };
    try {
      if (raised) this.save(at);
      else rmSync(this.path, { force: true });
    } catch {
      // A full disk must not stop the light.
    }
  }

  private save(at: number): void {
    const alerts = Array.from(this.alerts.values(), ({ key, status, value }) => [
      key,
      { raised: isRaised({ status }) ? status : undefined, value },
    ]);
    const { setBackSeconds } = this;
    savedAlerts.write(this.path, { at, setBackSeconds, alerts: Object.fromEntries(alerts) });
  }

  private restore(): void {
    const saved = savedAlerts.read(this.path);
    if (!saved) return;
    const ageMs = Date.now() - saved.at;
    // A reboot ends every trouble that is worth holding.
    if (ageMs < 0 || ageMs > Math.min(SAVED_LIFE_MS, uptime() * SECOND_MS)) return;
    this.setBackSeconds = saved.setBackSeconds;
    for (const alert of this.alerts.values()) {
      const { raised, value } = saved.alerts[alert.key] ?? {};
      alert.status = raised ?? alert.status;
      alert.value = value ?? Number.NaN;
    }
  }
}

export function openBuiltinEngine(options: Options): BuiltinEngine {
  return options.isLive ? new PersistentEngine(options) : new BuiltinEngine(options.rules, options.os);
}
