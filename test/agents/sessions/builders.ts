import { treeWalker } from '../../../src/agents/sessions/tree.ts';
import { HOUR_MS, MiB } from '../../../src/model/units.ts';

export const NOW = Date.now();

export const processWith = (pid, ppid, kind, fields = {}) => ({
  ...{ pid, ppid, kind, name: kind, uid: 501, startedAt: NOW - HOUR_MS, identity: `b-n-${pid}-1-x` },
  ...{ cpuSeconds: 0, memoryBytes: 100 * MiB, ...fields },
});

export function sessionWith(pid, { below = [], startedAt = NOW - HOUR_MS, ...fields } = {}) {
  const root = processWith(pid, 1, 'agent', { startedAt });
  const tree = treeWalker([root, ...below])(root);
  const idle = { status: 'idle', lastActiveAt: NOW };
  return {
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
