import { printable } from '../../core/safe-text.ts';
import { formatDuration } from '../../core/units.ts';
import type { SuperviseStatus, UnitStatus } from '../../supervise/status.ts';
import { againHint, resumeCommand } from '../../supervise/switches.ts';
import { tableLines } from './table.ts';

function noteOn({ name, kind, state, paused, heldBy, lastDown }: UnitStatus): string {
  if (kind === 'unlisted') return `not in the config; to end it: mac-pressure supervise stop ${name}`;
  if (paused) return 'paused';
  if (state === 'finished') return `${lastDown?.text}. ${againHint(name)}`;
  if (state === 'gave-up') return `${lastDown?.text}; to retry: ${resumeCommand(name)}`;
  return [state !== 'running' && lastDown?.text, heldBy].filter(Boolean).join('; ');
}

export async function statusText({ supervisorPid, paused, units }: SuperviseStatus, now: number): Promise<string> {
  const since = (at: number | null): string => (at ? formatDuration(now - at) : '-');
  const header = ['NAME', 'KIND', 'TIER', 'STATE', 'PID', 'UP', 'SILENT', 'RESTARTS', 'NOTE'];
  const rows = units.map((unit) => [
    ...[unit.name, unit.kind, String(unit.tier ?? 'keep'), unit.state, String(unit.pid ?? '-')],
    ...[since(unit.startedAt), since(unit.heartbeatAt), String(unit.restarts), printable(noteOn(unit))],
  ]);
  const head = supervisorPid
    ? `The supervisor is running (PID ${supervisorPid}).`
    : 'No supervisor is running. Start one: mac-pressure supervise, or from login: mac-pressure supervise enable';
  const table = [
    ...(await tableLines([header, ...rows], [4, 5, 6, 7])),
    '',
    'Watch one: mac-pressure supervise attach NAME',
  ];
  return [
    head,
    ...(paused ? [`It is paused: nothing is started or stopped until ${resumeCommand()}`] : []),
    '',
    ...(rows.length > 0 ? table : ['config.yaml names nothing under supervise.agents or supervise.services.']),
  ].join('\n');
}
