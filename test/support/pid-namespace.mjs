import { spawnSync } from 'node:child_process';

/**
 * The words that run a command in a PID namespace of its own, where it can signal nothing else and all that it starts
 * ends with it. None where this machine or user cannot make one.
 */
export function inPidNamespace() {
  const asUser = process.getuid() === 0 ? [] : ['--map-current-user'];
  const flags = [...asUser, '--pid', '--fork', '--mount-proc', '--kill-child'];
  if (spawnSync('unshare', [...flags, 'true']).status !== 0) return [];
  // The shell stays as PID 1, to reap orphans.
  return ['unshare', ...flags, '/bin/sh', '-c', '"$@"; exit $?', 'sh'];
}
