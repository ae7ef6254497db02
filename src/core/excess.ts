// How `--kill` names the excess of a fan-out. That changes as runs come and go, and the person's word may come minutes
// later. So the name says when the runs that were shown began, and reaches no other.

import type { ListedProcess } from './verdict.ts';

const RADIX = 36;
const EXCESS = /^(.+)-excess(?:-([\da-z]+)-([\da-z]+))?$/;

/** `undefined` where these have no excess. */
export function nameExcess(id: string, processes: ListedProcess[]): string | undefined {
  const starts = processes.flatMap(({ runStartedAt }) => runStartedAt ?? []);
  if (starts.length === 0) return undefined;
  const first = Math.floor(Math.min(...starts));
  return `${id}-excess-${first.toString(RADIX)}-${(Math.ceil(Math.max(...starts)) - first).toString(RADIX)}`;
}

/** The culprit's id in such a name, and which of its processes the name still reaches. Without its times, none. */
export function parseExcess(target: string): { id: string; reaches(member: ListedProcess): boolean } | undefined {
  const [, id, ...times] = EXCESS.exec(target) ?? [];
  if (!id) return undefined;
  const [first, span] = times.map((text = '') => Number.parseInt(text, RADIX)) as [number, number];
  return { id, reaches: ({ runStartedAt = Number.NaN }) => runStartedAt >= first && runStartedAt <= first + span };
}
