// A bug report is public. It is built from a list of what may go in, and never by taking secrets out.
import { arch, release } from 'node:os';
import { readConfig } from '../../store/config/load.ts';
import type { Home } from '../../store/home.ts';
import { installedVersion } from '../../store/installation.ts';
import { readVerdict } from '../../store/light/read-verdict.ts';
import { installedService } from '../services/service.ts';
import type { Finding } from './finding.ts';

/** Text and nested entries may hold commands, addresses, keys and names. */
const figuresOf = (section: object): object =>
  Object.fromEntries(Object.entries(section).filter(([, value]) => ['number', 'boolean'].includes(typeof value)));

/** A probe's fault may name a socket or a file under the user's name. */
const withoutUserPaths = (text: string): string =>
  text.replace(/(?<![\w/])\/(?!(proc|sys|usr|bin)\/)[^'"]*/g, '<path>');

export async function bugReport(home: Home, findings: Finding[]): Promise<object> {
  const { light, engine, source, blind, reasons, culprits, room } = readVerdict(home.verdict);
  const { config } = await readConfig(home);
  return {
    v: 1,
    version: installedVersion(),
    system: { os: process.platform, release: release(), arch: arch(), node: process.version },
    serviceManager: installedService(home, 'monitor')?.manager,
    // The probes report figures. Other details hold paths, and may quote the user's files.
    checks: findings.map(({ check, status, detail }) => ({
      check,
      status,
      ...(check.startsWith('probe.') && { detail: withoutUserPaths(detail) }),
    })),
    verdict: {
      light,
      engine,
      source,
      room,
      blind,
      alerts: reasons.map(({ alert }) => alert),
      fixes: culprits.map(({ fix }) => fix.action),
    },
    config: Object.fromEntries(Object.entries(config).map(([name, section]) => [name, figuresOf(section)])),
    guardMode: config.guard.mode,
  };
}
