import { existsSync, rmSync } from 'node:fs';
import { oncePer } from '../core/cadence.ts';
import { MINUTE_MS, SECOND_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Recorder, Tick } from '../history/recorder.ts';
import type { DeadManSwitch } from '../process/dead-man-switch.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { stateFile } from '../store/state-file.ts';
import { notifierCommand, sendNotification } from './send.ts';
import { startSentinel } from './sentinel.ts';
import { Throttle, throttleSchema } from './throttle.ts';
import { deathMessage, type Message, messageFor } from './wording.ts';

const throttleFile = stateFile(throttleSchema);

/** Tells the person of trouble and recovery, and keeps a sentinel running that tells of the monitor's death. */
export class Notifier implements Recorder {
  private readonly savedPath: string;
  private readonly deathToldPath: string;
  private readonly throttle: Throttle;
  private readonly stop = new AbortController();
  private readonly isBeatDue = oncePer(10 * SECOND_MS);
  private readonly isSaveDue = oncePer(MINUTE_MS);
  private sentinel: DeadManSwitch | undefined;
  private sentinelCommand = '';

  constructor(
    home: Home,
    private readonly source: Verdict['source'],
    private readonly getConfig: () => Config,
    private readonly log: (line: string) => void,
  ) {
    // By source, so that playing a trace never swallows a real RED.
    this.savedPath = home[`${source}Notifications`];
    this.deathToldPath = home[`${source}DeathTold`];
    this.throttle = new Throttle(throttleFile.read(this.savedPath));
  }

  onTick({ snapshot: { at }, verdict }: Tick): void {
    const config = this.getConfig();
    const news = config.notify.enabled ? this.throttle.next(verdict, at, config.notify.settle) : undefined;
    if (news) void this.send(config, messageFor(news, verdict));
    if (this.isBeatDue(at) || news) this.tendSentinel(config, at);
    if (news || (this.throttle.owesRecovery && this.isSaveDue(at))) this.save();
  }

  close(): void {
    this.sentinel?.disarm();
    this.stop.abort();
  }

  private async send(config: Config, { title, body }: Message): Promise<void> {
    const stop = this.stop.signal;
    if ((await sendNotification(config, title, body, { stop })) || stop.aborted) return;
    // Any word of the person's own command may hold a token.
    const [program] = config.notify.command ? ['notify.command'] : (notifierCommand(config, title, body) ?? []);
    this.log(`Could not notify: ${program} is missing, failed or hung. Set notify.command in config.yaml.`);
  }

  private save(): void {
    throttleFile.write(this.savedPath, this.throttle.save());
  }

  /** Notes that an earlier sentinel has told of a death, keeps one armed with the present command, and sends it a beat. */
  private tendSentinel(config: Config, at: number): void {
    if (!this.sentinel?.isArmed && existsSync(this.deathToldPath)) {
      rmSync(this.deathToldPath, { force: true });
      this.throttle.noteDeathTold(at);
      this.save();
    }
    const { title, body } = deathMessage(this.source);
    const command = this.throttle.hasToldDeath ? undefined : notifierCommand(config, title, body);
    if (!this.sentinel?.isArmed || JSON.stringify(command) !== this.sentinelCommand) {
      this.sentinel?.disarm();
      this.sentinel = command && startSentinel({ command, markPath: this.deathToldPath });
      this.sentinelCommand = JSON.stringify(command);
    }
    this.sentinel?.send('beat');
  }
}
