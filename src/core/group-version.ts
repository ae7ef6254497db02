// A group keeps its id while unrelated runs join it, and the person's word may come hours after they saw it. So each
// arrival makes a new version of the group, and a confirmed kill reaches only the version that it names.

import type { Culprit } from './verdict.ts';

const VERSIONED = /^(.+)-v(\d+)$/;

/** The name that reaches all of its processes. The bare id is the first version. */
export function nameVersion({ id, processes }: Pick<Culprit, 'id' | 'processes'>): string {
  const version = processes.reduce((latest, { joinedIn = 1 }) => Math.max(latest, joinedIn), 1);
  return version > 1 ? `${id}-v${version}` : id;
}

export function parseVersion(target: string): { id: string; version: number } {
  const [, id = target, version = 1] = VERSIONED.exec(target) ?? [];
  return { id, version: Number(version) };
}
