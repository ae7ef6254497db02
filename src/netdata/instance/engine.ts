import { type Alert, isRaised } from '../../core/alert.ts';
import type { Sample } from '../../core/chart.ts';
import { SECOND_MS } from '../../core/units.ts';
import { MAX_SAMPLE_GAP_SECONDS } from '../../rules/engine/engine.ts';
import { stampOf } from '../../rules/parser/format.ts';
import type { Rule } from '../../rules/parser/rule.ts';
import type { Fleet } from '../../store/config/fleet.ts';
import type { Home } from '../../store/home.ts';
import type { NetdataEngine, NetdataOptions } from '../engine.ts';
import { FleetMember } from '../fleet/member.ts';
import { Poller } from '../poller.ts';
import { Daemon } from './daemon.ts';
import { type Instance, logIn } from './files.ts';
import type { InstalledNetdata } from './find.ts';
import { RestartPolicy } from './restart-policy.ts';

const POLL_MS = { troubled: 500, lit: 2000, calm: 8000 };
/** Netdata records a gap where samples are further apart, as those of a trace may be. */
const REPEAT_SAMPLE_MS = 3000;
/** Asked sooner, Netdata may still answer from its old rules. */
const RELOAD_MS = 1000;
/** For this long after a start or a reload, a poor answer raises no notice. */
const WARM_UP_MS = 10_000;

/** Runs a Netdata of our own, and replaces it when it fails. */
export class PrivateNetdata implements NetdataEngine {
  private readonly instance: Instance;
  private readonly home: Home;
  private readonly poller: Poller;
  private readonly policy = new RestartPolicy();
  private readonly member: FleetMember;
  private daemon: Daemon;
  private latest?: { sample: Sample; atMs: number };
  private repeater?: NodeJS.Timeout;
  private isLit = false;
  private restarting?: Promise<void>;
  private isStopped = false;

  constructor(options: NetdataOptions, installed: InstalledNetdata) {
    const { home, os, rules, fleet, onChange } = options;
    this.instance = { folder: home.netdataInstance, installed, os, rules, fleet };
    this.home = home;
    this.poller = new Poller({
      ask: () => this.daemon.ask(),
      next: () => this.afterPoll(),
      onChange,
      mend: `It is started again; if this lasts, read ${logIn(this.instance.folder)}`,
    });
    this.daemon = this.start();
    this.member = new FleetMember(home, () => this.daemon.socketPath);
    this.member.join(fleet);
  }

  feed(sample: Sample, isLit: boolean): void {
    this.latest = { sample, atMs: Date.now() };
    this.send();
    if (isLit !== this.isLit || !this.daemon.hasPlugin()) this.poller.pollIn(POLL_MS.troubled);
    this.isLit = isLit;
  }

  alerts(): Alert[] {
    return this.poller.alerts();
  }

  setRules(rules: Rule[]): void {
    // A reload makes Netdata forget every status.
    if (stampOf(rules) === stampOf(this.instance.rules)) return;
    this.instance.rules = rules;
    if (!this.poller.isHealthy || !this.daemon.reloadRules(this.instance)) this.restart();
    this.expectRules();
  }

  setFleet(fleet: Fleet): void {
    if (JSON.stringify(fleet) === JSON.stringify(this.instance.fleet) || this.isStopped) return;
    this.instance.fleet = fleet;
    this.member.join(fleet);
    this.restart();
  }

  notices(): string[] {
    return [...this.poller.notices(), ...this.member.notices()];
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.poller.stop();
    this.member.leave();
    clearTimeout(this.repeater);
    await this.restarting;
    await this.daemon.stop('Netdata was stopped');
  }

  private start(): Daemon {
    const daemon = new Daemon(this.home, this.instance, () => this.poller.pollIn(0));
    this.policy.restarted();
    this.expectRules();
    return daemon;
  }

  private expectRules(): void {
    this.poller.expect(this.instance.rules, this.instance.os, WARM_UP_MS);
    this.poller.pollIn(RELOAD_MS);
  }

  private restart(): void {
    if (this.isStopped) return;
    const cause = this.poller.trouble ?? 'Netdata is restarting';
    this.poller.lose(cause);
    this.restarting ??= this.daemon.stop(cause).then(() => {
      if (!this.isStopped) this.daemon = this.start();
      this.restarting = undefined;
    });
  }

  /** Sends the latest sample, and goes on repeating it for as long as the built-in engine would count it. */
  private send(): void {
    clearTimeout(this.repeater);
    if (!this.latest || this.isStopped || Date.now() - this.latest.atMs > MAX_SAMPLE_GAP_SECONDS * SECOND_MS) return;
    this.daemon.send(this.latest.sample);
    this.repeater = setTimeout(() => this.send(), REPEAT_SAMPLE_MS);
  }

  /** Restarts Netdata if it is time to, and returns the wait before the next poll. */
  private afterPoll(): number {
    const { end } = this.daemon;
    if (end) this.poller.lose(end);
    const { isHealthy, trouble } = this.poller;
    const hasPlugin = this.daemon.hasPlugin();
    const health = { hasEnded: Boolean(end), hasPlugin, isHealthy, hasFault: Boolean(trouble) };
    if (!this.restarting && this.policy.wantsRestart(health, performance.now())) this.restart();
    if (!isHealthy || !hasPlugin) {
      // A new Netdata needs two samples before it evaluates anything.
      this.send();
      return end ? SECOND_MS : POLL_MS.troubled;
    }
    return this.isLit || this.alerts().some(isRaised) ? POLL_MS.lit : POLL_MS.calm;
  }
}
