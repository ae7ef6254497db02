// A process table of a chosen size, from real processes that end by themselves.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { processTable } from '../../../src/process/table.ts';
import { until } from '../../support/until.ts';
import type { Lab } from './lab.ts';

const LIFE_SECONDS = 600;
const CHILDREN_PER_SESSION = 4;
const RESTLESS_SHELLS = 10;
const RESTLESS_EVERY_SECONDS = 7;

const repeat = (count: number, command: string): string =>
  `n=0; while [ $((n += 1)) -le ${count} ]; do ${command} done`;
const sleepers = (count: number): string => `${repeat(count, `sleep ${LIFE_SECONDS} &`)}; wait`;

export const countProcesses = (): number => processTable.list().length;

/** Shells that the probe takes for Claude Code sessions, each with its registry entry and a few children. */
export function startSessions(lab: Lab, count: number): void {
  const [client, registry] = [join(lab.folder, 'claude'), join(lab.folder, '.claude/sessions')];
  copyFileSync('/bin/sh', client);
  mkdirSync(registry, { recursive: true });
  for (let n = 0; n < count; n++) {
    const cwd = join(lab.folder, `project-${n}`);
    mkdirSync(cwd);
    const script = join(cwd, 'work');
    writeFileSync(script, sleepers(CHILDREN_PER_SESSION));
    const { pid } = lab.start(client, [script], { cwd, detached: true });
    const now = Date.now();
    const entry = { pid, sessionId: crypto.randomUUID(), cwd, startedAt: now, status: 'idle', statusUpdatedAt: now };
    writeFileSync(join(registry, `${pid}.json`), JSON.stringify(entry));
  }
}

/** Shells that each replace their child between any two scans, so that no scan finds the table as it left it. */
export function startChurn(lab: Lab): void {
  const script = repeat(Math.ceil(LIFE_SECONDS / RESTLESS_EVERY_SECONDS), `sleep ${RESTLESS_EVERY_SECONDS};`);
  for (let n = 0; n < RESTLESS_SHELLS; n++) lab.start('/bin/sh', ['-c', script]);
}

/** Adds sleepers until the table has `size` processes, and returns how many it has then. */
export async function fillTable(lab: Lab, size: number): Promise<number> {
  let count = 0;
  await until('the process table to settle', () => {
    const before = count;
    count = countProcesses();
    return count === before;
  });
  if (count < size) lab.start('/bin/sh', ['-c', sleepers(size - count - 1)]);
  await until(`${size} processes`, () => countProcesses() >= size);
  return countProcesses();
}
