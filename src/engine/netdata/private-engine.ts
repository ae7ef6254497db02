import { join } from 'node:path';
import { type EngineReport, raisedIn } from '../../model/alert.ts';
import type { Sample } from '../../model/chart.ts';
import type { Fleet } from '../../model/config/fleet.ts';
import { SECOND_MS } from '../../model/units.ts';
import { type BuiltinEngine, MAX_SAMPLE_GAP_SECONDS } from '../builtin/engine.ts';
import { openBuiltinEngine } from '../builtin/lasting-engine.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { FleetMember } from '../fleet/member.ts';
import { formatRules } from '../rules/format.ts';
import { bindRules, type RuleSet } from '../rules/rule.ts';
import { Daemon } from './daemon.ts';
import type { InstalledNetdata } from './find.ts';
import { type Instance, logIn } from './instance-files.ts';
import { Poller } from './poller.ts';
import { RestartPolicy } from './restart-policy.ts';

const POLL_MS = { eager: 250, lit: 2000, calm: 8000 };
/** How long after the forecast has changed Netdata is watched closely. */
const EAGER_FOR_MS = 12_000;
/** Netdata records a gap where samples are further apart, as those of a trace may be. */
const REPEAT_SAMPLE_MS = 3000;
/** Asked sooner, Netdata may still answer from its old rules. */
const RELOAD_MS = 1000;
const FAILED_STARTS_BEFORE_FALLBACK = 2;

export type NetdataProcess = Pick<Daemon, 'socketPath' | 'end' | 'send' | 'hasPlugin' | 'ask' | 'reloadRules' | 'stop'>;
type Launch = (instance: Instance, onExit: () => void) => NetdataProcess;

/**
 * Runs a Netdata of our own, and replaces it when it fails. The built-in engine runs beside it as a forecast, so that
 * Netdata is asked seldom while nothing changes, and often when something is about to.
 */
export class PrivateNetdata implements Engine {
  private readonly instance: Instance;
  private readonly launch: Launch;
  private readonly mayFallBack: boolean;
  private readonly forecast: BuiltinEngine;
  private readonly poller: Poller;
  private readonly policy = new RestartPolicy();
  private readonly member: FleetMember;
  private daemon: NetdataProcess;
  private latest?: { sample: Sample; atMs: number };
  private repeater?: NodeJS.Timeout;
  private forecastRaised = '';
  private eagerUntilMs = 0;
  private restarting?: Promise<void>;
  private fallbackNotice?: string;
  private isStopped = false;

  constructor(options: EngineOptions, installed: InstalledNetdata, launch?: Launch) {
    const { home, os, rules, fleet, onChange } = options;
    this.instance = { folder: join(home.state, 'netdata'), installed, os, rules, fleet };
    this.launch = launch ?? ((instance, onExit) => new Daemon(home, instance, onExit));
    this.mayFallBack = options.choice === 'auto';
    this.forecast = openBuiltinEngine(options);
    this.poller = new Poller({
      ask: () => this.daemon.ask(),
      forecast: () => this.forecast.report().alerts,
      next: () => this.afterPoll(),
      onChange,
      mend: `wait a minute while it restarts; if this lasts, read ${logIn(this.instance.folder)}, or run mac-pressure start --engine builtin`,
    });
    this.daemon = this.start();
    this.member = new FleetMember(home, () => this.daemon.socketPath);
    this.member.join(fleet);
  }

  feed(sample: Sample): void {
    this.latest = { sample, atMs: Date.now() };
    this.send();
    this.forecast.feed(sample);
    const raised = raisedIn(this.forecast.report().alerts);
    const hasChanged = raised !== this.forecastRaised;
    this.forecastRaised = raised;
    if (hasChanged) this.eagerUntilMs = performance.now() + EAGER_FOR_MS;
    if (hasChanged || !this.daemon.hasPlugin()) this.poller.pollIn(POLL_MS.eager);
  }

  report(): EngineReport {
    return this.fallbackNotice ? this.forecast.report() : this.poller.report();
  }

  setRules(rules: RuleSet): void {
    // A reload makes Netdata forget every status.
    if (formatRules(rules, 'os') === formatRules(this.instance.rules, 'os')) return;
    this.instance.rules = rules;
    this.forecast.setRules(rules);
    if (!this.poller.trust.isSure || !this.daemon.reloadRules(this.instance)) this.restart();
    this.expectRules();
  }

  setFleet(fleet: Fleet): void {
    if (JSON.stringify(fleet) === JSON.stringify(this.instance.fleet) || this.isStopped) return;
    this.instance.fleet = fleet;
    this.member.join(fleet);
    this.restart();
  }

  notices(): string[] {
    return this.fallbackNotice ? [this.fallbackNotice] : this.member.notices();
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.poller.stop();
    this.member.leave();
    clearTimeout(this.repeater);
    await this.restarting;
    await this.daemon.stop('Netdata was stopped');
  }

  private start(): NetdataProcess {
    const daemon = this.launch(this.instance, () => this.poller.pollIn(0));
    this.policy.restarted();
    this.expectRules();
    return daemon;
  }

  private expectRules(): void {
    this.poller.trust.expect(bindRules(this.instance.rules, this.instance.os));
    this.poller.pollIn(RELOAD_MS);
  }

  private restart(): void {
    if (this.isStopped) return;
    this.restarting ??= this.daemon.stop('Netdata is restarting').then(() => {
      if (!this.isStopped) this.daemon = this.start();
      this.restarting = undefined;
    });
  }

  private send(): void {
    clearTimeout(this.repeater);
    if (!this.latest || this.isStopped || Date.now() - this.latest.atMs > MAX_SAMPLE_GAP_SECONDS * SECOND_MS) return;
    this.daemon.send(this.latest.sample);
    this.repeater = setTimeout(() => this.send(), REPEAT_SAMPLE_MS);
  }

  private afterPoll(): number {
    const { trust } = this.poller;
    const { end } = this.daemon;
    if (end) trust.question(end, false);
    const { alerts, fault } = this.poller.report();
    const hasPlugin = this.daemon.hasPlugin();
    const health = { hasEnded: Boolean(end), hasPlugin, isSure: trust.isSure, hasFault: Boolean(fault) };
    if (!this.restarting && this.policy.wantsRestart(health, performance.now())) this.replace(fault?.cause);
    if (!trust.isSure || !hasPlugin) {
      // A new Netdata needs two samples before it evaluates anything.
      this.send();
      return end ? SECOND_MS : 2 * POLL_MS.eager;
    }
    if (performance.now() < this.eagerUntilMs && raisedIn(alerts) !== this.forecastRaised) return POLL_MS.eager;
    return raisedIn(alerts) ? POLL_MS.lit : POLL_MS.calm;
  }

  private replace(cause: string | undefined): void {
    const { hasEverWorked, failedStarts } = this.policy;
    if (this.mayFallBack && !hasEverWorked && failedStarts >= FAILED_STARTS_BEFORE_FALLBACK) {
      this.fallbackNotice = `${cause}, so the built-in engine has taken over. See ${logIn(this.instance.folder)}`;
      void this.stop();
    } else this.restart();
  }
}
