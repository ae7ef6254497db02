import { join } from 'node:path';
import type { Launch, WantedVariables } from '../../process/launch.ts';
import { readLinuxLaunch } from '../../process/linux/launch.ts';
import { countLinuxPtys, readLinuxOpenFiles, readLinuxTies, tryReadLink } from '../../process/linux/open-files.ts';
import { LinuxProcessList } from '../../process/linux/process-list.ts';
import type { KernelProcess, OpenFile, Platform, Ties, Vitals } from '../platform.ts';
import { type LinuxMachine, LinuxVitals, realLinux } from './vitals.ts';

/** Reads `/proc` and the cgroup files. It starts no command, so it works when no process can be started. */
export class LinuxPlatform implements Platform {
  private readonly proc: string;
  readonly uid: number;
  private readonly vitals: LinuxVitals;
  private readonly table: LinuxProcessList;
  private threadsOfUser?: number;

  constructor(options: Partial<LinuxMachine> = {}) {
    const machine = { ...realLinux(), ...options };
    this.proc = join(machine.root, 'proc');
    this.uid = machine.uid;
    this.vitals = new LinuxVitals(machine);
    this.table = new LinuxProcessList(this.proc);
  }

  async readVitals(): Promise<Vitals> {
    return this.vitals.read(this.threadsOfUser);
  }

  readLimits(): Vitals['limits'] {
    return this.vitals.readLimits(this.threadsOfUser);
  }

  async listProcesses(): Promise<KernelProcess[]> {
    const processes = this.table.list();
    this.threadsOfUser = this.table.threadsOf(this.uid);
    return processes;
  }

  async readLaunches(processes: KernelProcess[], wanted: WantedVariables): Promise<Map<number, Launch>> {
    const launches = new Map<number, Launch>();
    for (const { pid, name, zombie } of processes) {
      const launch = readLinuxLaunch(pid, this.table.executableOf(pid) || name, wanted, this.proc);
      // In the middle of an exec a process has no arguments yet.
      if (launch.argv.length > 0 || zombie) launches.set(pid, launch);
    }
    return launches;
  }

  async readFolders(pids: number[]): Promise<Map<number, string>> {
    const folders = new Map<number, string>();
    for (const pid of pids) {
      const folder = tryReadLink(`${this.proc}/${pid}/cwd`);
      if (folder) folders.set(pid, folder.replace(/ \(deleted\)$/, ''));
    }
    return folders;
  }

  readOpenFiles(pids: number[]): Promise<OpenFile[]> {
    return readLinuxOpenFiles(this.proc, pids);
  }

  readTies(pids: number[]): Promise<Map<number, Ties>> {
    return readLinuxTies(this.proc, pids);
  }

  countPtys(pids: number[]): Promise<Map<number, number>> {
    return countLinuxPtys(this.proc, pids);
  }

  close(): void {
    this.vitals.close();
    this.table.close();
  }
}
