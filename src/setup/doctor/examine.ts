// `doctor`: runs every check.
import { messageOf, UserError } from '../../core/errors.ts';
import type { Home } from '../../store/home.ts';
import { findClients } from '../settings/client-settings.ts';
import { checkClient } from './clients.ts';
import { type Finding, fail, INSTALL, warn } from './finding.ts';
import { checkLauncher, checkPath, checkServices } from './installation.ts';
import { checkConfig, checkEngine, checkHome, checkProbes, checkRules, checkVerdict } from './machine.ts';
import { checkProtect } from './protect.ts';

type Check = (home: Home) => Finding[] | Promise<Finding[]>;

function clientChecks(): [string, Check][] {
  const clients = findClients();
  if (clients.length > 0) return clients.map((client) => [`${client}.hooks`, (home) => checkClient(home, client)]);
  return [['clients', () => [warn('clients', 'no agent client was found', `install one, then run ${INSTALL}`)]]];
}

/** In the order of the chain, from the machine to the agents. A check that throws fails, and the others go on. */
export async function examine(home: Home): Promise<Finding[]> {
  const checks: Record<string, Check> = {
    home: checkHome,
    config: checkConfig,
    probe: checkProbes,
    rules: checkRules,
    engine: checkEngine,
    service: checkServices,
    verdict: checkVerdict,
    launcher: checkLauncher,
    path: checkPath,
    ...Object.fromEntries(clientChecks()),
    protect: checkProtect,
  };
  const findings: Finding[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      findings.push(...(await check(home)));
    } catch (error) {
      const mend = error instanceof UserError ? 'correct that file' : 'run doctor outside any sandbox';
      findings.push(fail(name, messageOf(error), mend));
    }
  }
  return findings;
}
