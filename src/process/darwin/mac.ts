// Runs a Mac's own commands. Not with execa: the monitor runs some twenty a minute, and execa was measured to add
// several MiB to its memory and to double the CPU time of each. Nor can execa give up on a command that will not die.
import { spawn, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { cpus, freemem, loadavg, totalmem } from 'node:os';
import { messageOf } from '../../core/errors.ts';
import { sumOf } from '../../core/lists.ts';
import { MiB } from '../../core/units.ts';
import { ownUid } from '../facts.ts';

export const SYSCTL = '/usr/sbin/sysctl';

/** Dates and decimals follow the locale otherwise. */
const PLAIN_LOCALE = { LC_ALL: 'C', TZ: 'UTC0' };
const OUTPUT_LIMIT_BYTES = 64 * MiB;

/** All that we ask of a Mac, so that a stand-in can play one. */
export interface Mac {
  uid: number;
  now(): number;
  /** What the command printed, whatever its status. Rejects when it cannot start or is still running at the time-out. */
  run(file: string, args: string[], timeoutMs: number): Promise<string>;
  /** The status is ignored here too: these commands fail when any one thing that was asked for is missing. */
  runSync(file: string, args: string[]): string;
  /** These need no command. */
  readCpu(): { cores: number; busySeconds: number; load1: number };
  ramBytes(): number;
  freeBytes(): number;
  listDevices(): string[];
}

/** Gives up at the time-out without waiting for the exit: a command stuck in the kernel cannot even be killed. */
export function runCommand(file: string, args: string[], timeoutMs: number): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(file, args, { env: PLAIN_LOCALE, stdio: ['ignore', 'pipe', 'ignore'] });
    const chunks: Buffer[] = [];
    let bytes = 0;
    const giveUp = (error: Error): void => {
      clearTimeout(timer);
      child.kill('SIGKILL');
      child.stdout?.destroy();
      child.unref();
      reject(error);
    };
    const timer = setTimeout(() => giveUp(new Error(`${file} gave no answer in ${timeoutMs / 1000} s`)), timeoutMs);
    child.on('error', (error) =>
      giveUp(Object.assign(error, { message: `${file} did not start: ${messageOf(error)}` })),
    );
    child.stdout?.on('data', (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > OUTPUT_LIMIT_BYTES) giveUp(new Error(`${file} printed too much`));
      else chunks.push(chunk);
    });
    child.on('close', (_code, signal) => {
      clearTimeout(timer);
      if (signal) reject(new Error(`${file} was ended by ${signal}`));
      else resolve(Buffer.concat(chunks).toString());
    });
  });
}

function runSync(file: string, args: string[]): string {
  const { error, stdout, stderr } = spawnSync(file, args, {
    env: PLAIN_LOCALE,
    encoding: 'utf8',
    timeout: 10_000,
    maxBuffer: OUTPUT_LIMIT_BYTES,
  });
  if (error) throw error;
  if (!stdout && stderr) throw new Error(`${file} failed: ${stderr.trim()}`);
  return stdout;
}

export const realMac: Mac = {
  uid: ownUid(),
  now: Date.now,
  run: runCommand,
  runSync,
  readCpu() {
    const cores = cpus();
    const busyMs = sumOf(cores, ({ times }) => times.user + times.nice + times.sys);
    return { cores: cores.length, busySeconds: busyMs / 1000, load1: loadavg()[0] ?? 0 };
  },
  ramBytes: totalmem,
  freeBytes: freemem,
  listDevices: () => readdirSync('/dev'),
};
