// What the stand-in Mac and the stand-in Linux share: a clock, and a process table in one description.

import { basename } from 'node:path';
import { MiB } from '../../src/core/units.ts';
import { UID } from './snapshots.ts';

export const BOOTED_AT = Date.UTC(2026, 0, 1);

/** Each is its port, and its peer's if it is connected. */
export const socketsOf = ({ listens, connections = [] }) => (listens ? [[8080], ...connections] : connections);

export function standInTable(userHome) {
  let now = BOOTED_AT + 3_600_000;
  let lastPid = 100;
  const table = new Map();

  /** `argv` is a list. The environment and the folder are inherited, and the process leads a group unless told. */
  function start(ppid, argv, { env = {}, ...fields } = {}) {
    const parent = table.get(ppid);
    do lastPid += 1;
    while (table.has(lastPid));
    const { pid = lastPid, cwd = parent?.cwd ?? '/', executable = argv[0] } = fields;
    now += 1000;
    const defaults = {
      pgid: pid,
      uid: UID,
      startedAt: now,
      name: basename(executable),
      cpuSeconds: 0,
      residentBytes: 4 * MiB,
    };
    table.set(pid, {
      ...defaults,
      pid,
      ppid,
      argv,
      executable,
      cwd,
      env: { ...parent?.env, PWD: cwd, ...env },
      ...fields,
    });
    return pid;
  }

  start(0, ['/sbin/init'], { pid: 1, uid: 0, env: { HOME: userHome } });
  start(1, ['/usr/bin/probe'], { pid: process.pid });
  return {
    table,
    start,
    now: () => now,
    advance(ms) {
      now += ms;
    },
    change: (pid, fields) => Object.assign(table.get(pid), fields),
    exec: (pid, argv) => Object.assign(table.get(pid), { argv, executable: argv[0], name: basename(argv[0]) }),
    /** Its children pass to `heir`. */
    end(pid, heir = 1) {
      table.delete(pid);
      for (const child of table.values()) if (child.ppid === pid) child.ppid = heir;
    },
  };
}
