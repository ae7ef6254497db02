import { rmSync } from 'node:fs';
import { uptime } from 'node:os';
import * as z from 'zod/mini';
import { isRaised, raisedSignature } from '../../core/alert.ts';
import { Cadence } from '../../core/cadence.ts';
import type { Sample } from '../../core/chart.ts';
import { attempt } from '../../core/errors.ts';
import type { Os } from '../../core/kinds.ts';
import { MINUTE_MS, SECOND_MS } from '../../core/units.ts';
import { stateFile } from '../../store/state-file.ts';
import type { Rule } from '../parser/rule.ts';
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

/**
 * Hands raised alerts on to the next monitor, so that a restart in the middle of trouble is not GREEN. Windows are not
 * kept: an alert with a lookup stays as it was until its window has filled again.
 */
export class PersistentEngine extends BuiltinEngine {
  private saved?: string;
  private readonly saves = new Cadence();

  constructor(
    rules: Rule[],
    os: Os,
    private readonly path: string,
    uptimeSeconds = uptime(),
  ) {
    super(rules, os);
    this.restore(uptimeSeconds);
  }

  override feed(sample: Sample): void {
    super.feed(sample);
    const { at } = sample;
    const raised = raisedSignature(this.report().alerts);
    if (raised === this.saved && !(raised && this.saves.isDue(at, SAVE_EVERY_MS))) return;
    this.saved = raised;
    this.saves.mark(at);
    // A full disk must not stop the light.
    attempt(() => (raised ? this.save(at) : rmSync(this.path, { force: true })));
  }

  private save(at: number): void {
    const alerts = Array.from(this.alerts.values(), ({ key, status, cell }) => [
      key,
      { raised: isRaised({ status }) ? status : undefined, value: cell.value },
    ]);
    const { setBackSeconds } = this;
    savedAlerts.write(this.path, { at, setBackSeconds, alerts: Object.fromEntries(alerts) });
  }

  private restore(uptimeSeconds: number): void {
    const saved = savedAlerts.read(this.path);
    if (!saved) return;
    const ageMs = Date.now() - saved.at;
    // What was raised before a reboot is over.
    if (ageMs < 0 || ageMs > Math.min(SAVED_LIFE_MS, uptimeSeconds * SECOND_MS)) return;
    this.setBackSeconds = saved.setBackSeconds;
    for (const alert of this.alerts.values()) {
      const { raised, value } = saved.alerts[alert.key] ?? {};
      alert.status = raised ?? alert.status;
      alert.cell.value = value;
    }
  }
}
