// Temporary homes, and processes that end with the part that started them.
import { type ChildProcess, execFileSync, type SpawnOptions, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { signalAll } from '../../../src/process/end/signal.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { type Home, homeAt } from '../../../src/store/home.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { readVerdict } from '../../../src/store/light/read-verdict.ts';
import { until } from '../../support/until.ts';
import { treeOf } from './usage.ts';

export const BIN = installedPath('bin/mac-pressure');
export const IDLE_NODE = [process.execPath, '-e', 'setTimeout(() => {}, 1_800_000)'];
export const workerPath = (name: string): string => installedPath('.cache', `bench-${name}.js`);

export interface Box {
  userHome: string;
  home: Home;
  env: NodeJS.ProcessEnv;
}

/** One bare environment for baseline and subject. NODE_EXTRA_CA_CERTS, for one, would slow `node -e 0` alone. */
export function isolate(): void {
  const PATH = [dirname(process.execPath), process.env.PATH, '/usr/sbin'].join(delimiter);
  for (const name of Object.keys(process.env)) if (name !== 'TMPDIR') delete process.env[name];
  Object.assign(process.env, { PATH, LANG: 'C.UTF-8' });
}

export const isInstalled = (program: string): boolean =>
  `${process.env.PATH}`.split(delimiter).some((folder) => existsSync(join(folder, program)));

export class Lab {
  readonly folder = mkdtempSync(join(tmpdir(), 'mp-bench-'));
  private readonly children: ChildProcess[] = [];

  constructor() {
    Object.assign(process.env, { HOME: this.folder, DOCKER_HOST: `unix://${this.folder}/no-docker.sock` });
  }

  /** A home of ours. Every box has the same HOME, where the stand-in sessions keep their files. */
  box(name: string): Box {
    const home = homeAt(join(this.folder, name));
    mkdirSync(home.root);
    return { userHome: this.folder, home, env: { ...process.env, MAC_PRESSURE_HOME: home.root } };
  }

  start(file: string, args: string[], options: SpawnOptions = {}): ChildProcess {
    const child = spawn(file, args, { cwd: this.folder, stdio: 'ignore', ...options });
    this.children.push(child);
    return child;
  }

  /** Returns its PID once it has published a light. Its sentinel runs as usual, and tells nobody. */
  async startMonitor({ home, env }: Box, engine: string): Promise<number> {
    writeAtomically(home.config, 'notify: { command: ["true"] }\n');
    const { pid } = this.start(BIN, ['start', '--engine', engine], { env });
    await until(`the ${engine} monitor's first light`, () => readVerdict(home.verdict).light !== 'UNKNOWN');
    return pid as number;
  }

  /** Runs it under the flags that the launcher gives the monitor. Returns the JSON that it printed. */
  runWorker(name: string, env: NodeJS.ProcessEnv) {
    const asked = execFileSync(BIN, ['start'], { env: { ...env, MAC_PRESSURE_NODE: 'echo' }, encoding: 'utf8' });
    const flags = [...asked.split(' ').filter((word) => word.startsWith('--')), '--expose-gc'];
    return JSON.parse(execFileSync(process.execPath, [...flags, workerPath(name)], { env, stdio: 'pipe' }));
  }

  async close(): Promise<void> {
    const running = () => this.children.filter(({ exitCode, signalCode }) => exitCode === null && !signalCode);
    signalAll(treeOf(running().map(({ pid }) => pid as number)), 'SIGKILL');
    await until('the processes to end', () => running().length === 0);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function withLab<T>(work: (lab: Lab) => Promise<T>): Promise<T> {
  const lab = new Lab();
  try {
    return await work(lab);
  } finally {
    await lab.close();
  }
}
