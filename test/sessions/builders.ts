import { HOUR_MS, MiB } from '../../src/core/units.ts';
import { treeWalker } from '../../src/sessions/members.ts';

export const NOW = Date.now();
export const UID = process.geteuid();

/** Alone in its process group, as a client starts a command, unless `pgid` says otherwise. */
export const processWith = (pid, ppid, kind, fields = {}) => ({
  ...{ pid, ppid, pgid: pid, kind, name: kind, uid: UID, startedAt: NOW - HOUR_MS, identity: `boot-ns-${pid}-100-exe` },
  ...{ cpuSeconds: 0, memoryBytes: 100 * MiB, ...fields },
});

/** A process may have a `terminal`, which is a path, and say `ignoresHangup`, `isUnderNohup` or `isKept`. */
export const scanWith = (processes, fields = {}) => ({
  processes,
  sessions: processes.filter(({ client }) => client).map(({ pid, client }) => ({ pid, client })),
  details: [],
  mcpServers: new Map(),
  inputSources: new Map(),
  terminals: new Map(
    processes.filter(({ terminal }) => terminal).map((one) => [one.pid, { ...one, path: one.terminal }]),
  ),
  kept: processes.filter(({ isKept }) => isKept),
  ...fields,
});

export function sessionWith(pid, { below = [], startedAt = NOW - HOUR_MS, owner = undefined, ...fields } = {}) {
  const root = processWith(pid, owner ?? 1, 'agent', { startedAt, owner, client: fields.client ?? 'claude' });
  const tree = treeWalker(scanWith([root, ...below.map((one) => ({ owner: pid, ...one }))]))(root);
  const idle = { status: 'idle', lastActiveAt: NOW };
  return {
    pid,
    process: root,
    client: 'claude',
    project: 'shop',
    ...idle,
    tree,
    memoryBytes: 100 * MiB,
    mcpServers: [],
    ...fields,
  };
}
