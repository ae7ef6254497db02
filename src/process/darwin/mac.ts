import { readdirSync } from 'node:fs';
import { cpus, freemem, loadavg, totalmem } from 'node:os';
import { messageOf } from '../../core/errors.ts';
import { sumOf } from '../../core/lists.ts';
import { OUTPUT_LIMIT_BYTES, PLAIN_LOCALE, type RunSync, runSync } from './ps.ts';

/** All that the probe asks of a Mac, so that a stand-in can play one. */
export interface Mac {
  uid: number;
  now(): number;
  /** What the command printed, whatever its status. Rejects when it cannot start or is still running at the time-out. */
  run(file: string, args: string[], timeoutMs: number): Promise<string>;
  runSync: RunSync;
  /** These need no command. */
  readCpu(): { cores: number; busySeconds: number; load1: number };
  ramBytes(): number;
  freeBytes(): number;
  listDevices(): string[];
}

/** Gives up at the time-out without waiting for the exit: a command stuck in the kernel cannot even be killed. */
export async function runCommand(file: string, args: string[], timeoutMs: number): Promise<string> {
  const { spawn } = await import('node:child_process');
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

export const realMac: Mac = {
  uid: process.geteuid?.() ?? 0,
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
