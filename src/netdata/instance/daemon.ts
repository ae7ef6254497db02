import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Sample } from '../../core/chart.ts';
import { messageOf } from '../../core/errors.ts';
import { terminateGroup } from '../../process/end/group.ts';
import { pidOfInstance } from '../../process/facts.ts';
import { lifeOf, readProcess } from '../../process/identity.ts';
import { type Home, makePrivateFolder } from '../../store/home.ts';
import { type Answer, askNetdata } from '../answer.ts';
import { openTunnel } from '../fleet/tunnel.ts';
import { Relay, SYSTEM_PATH } from '../plugin/relay.ts';
import { readNetdataRecord, removeNetdataRecord, writeNetdataRecord } from '../record.ts';
import { type Instance, socketIn, tunnelIn, writeInstanceFiles, writeRules } from './files.ts';
import { makeShortLink, removeShortLink } from './short-link.ts';

const GRACE_MS = 2000;

/** Ends the Netdata of a monitor that was killed, with its helpers, if that very process is still there. */
async function endLeftover(instanceId: string): Promise<void> {
  const pid = pidOfInstance(instanceId);
  if (pid && lifeOf(instanceId) === 'alive' && readProcess(pid)?.name === 'netdata')
    await terminateGroup(pid, GRACE_MS);
}

/** Cleans up after a monitor that was killed. Call it only with the monitor's lock. */
export async function clearLeftovers(home: Home): Promise<void> {
  const record = readNetdataRecord(home);
  if (record?.instanceId) await endLeftover(record.instanceId).catch(() => {});
  removeShortLink(record?.shortLink);
  removeNetdataRecord(home);
}

/** One run of the private Netdata's process, from its start to its end. */
export class Daemon {
  socketPath = '';
  /** Why it is no longer running. */
  end?: string;
  private shortLink?: string;
  private child?: ChildProcess;
  private relay?: Relay;
  private closeTunnel?: () => void;
  private groupEnded?: Promise<void>;

  /** Never throws: a failure sets `end`, as a later exit does. */
  constructor(
    private readonly home: Home,
    instance: Instance,
    onExit: () => void,
  ) {
    const ended = (cause: string): void => {
      this.end ??= cause;
      void this.endProcesses();
      onExit();
    };
    try {
      this.child = this.launch(instance)
        .on('error', (error) => ended(`Netdata could not be started: ${error.message}`))
        .on('exit', (code, signal) => ended(`Netdata has died (${signal ?? `exit code ${code}`})`));
      const instanceId = this.child.pid ? readProcess(this.child.pid)?.instanceId : undefined;
      writeNetdataRecord(home, { address: { socketPath: this.socketPath }, instanceId, shortLink: this.shortLink });
    } catch (error) {
      this.end = `Netdata could not be started: ${messageOf(error)}`;
    }
  }

  send(sample: Sample): void {
    this.relay?.send(sample);
  }

  hasPlugin(): boolean {
    return this.relay?.hasPlugin() ?? false;
  }

  ask(): Promise<Answer> {
    return this.end ? Promise.reject(new Error(this.end)) : askNetdata({ socketPath: this.socketPath });
  }

  /** Returns whether Netdata was told. */
  reloadRules(instance: Instance): boolean {
    try {
      writeRules(instance);
      return this.child?.kill('SIGUSR2') ?? false;
    } catch {
      return false;
    }
  }

  async stop(cause: string): Promise<void> {
    this.end ??= cause;
    await this.endProcesses();
    this.relay?.close();
    this.closeTunnel?.();
    this.relay = this.closeTunnel = undefined;
    removeShortLink(this.shortLink);
    removeNetdataRecord(this.home);
  }

  /** Runs once, while the child is ours or just as it exits, so the group's id cannot be anyone else's. */
  private endProcesses(): Promise<void> | undefined {
    if (this.child?.pid) this.groupEnded ??= terminateGroup(this.child.pid, GRACE_MS);
    return this.groupEnded;
  }

  private launch(instance: Instance): ChildProcess {
    makePrivateFolder(instance.folder);
    this.shortLink = makeShortLink(instance.folder);
    const root = this.shortLink ?? instance.folder;
    const run = join(root, 'run');
    this.socketPath = socketIn(root);
    writeInstanceFiles(instance, root);
    this.relay = new Relay(run, instance.os);
    const { parent, key } = instance.fleet;
    if (parent && key) this.closeTunnel = openTunnel(tunnelIn(root), parent, key);
    // None of the user's environment: Netdata logs its own, and an agent's session marker must not travel.
    const env = {
      PATH: SYSTEM_PATH,
      DISABLE_TELEMETRY: '1',
      DO_NOT_TRACK: '1',
      NETDATA_RUN_DIR: run,
      TMPDIR: run,
      MAC_PRESSURE_RELAY: run,
    };
    const args = ['-D', '-c', join(root, 'etc/netdata.conf'), '-P', join(run, 'netdata.pid')];
    // Not execa, which would add several MiB to the monitor.
    return spawn(instance.installed.binary, args, { env, detached: true, stdio: 'ignore' });
  }
}
