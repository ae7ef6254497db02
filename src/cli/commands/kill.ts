// `mac-pressure --kill`, whose options are defined in check.ts.

import { createInterface } from 'node:readline';
import { EXIT, refusal, UserError } from '../../core/errors.ts';
import { killCommand } from '../../core/fix.ts';
import { once } from '../../core/once.ts';
import { printable } from '../../core/safe-text.ts';
import { type KillRequest, killCulprits } from '../../kill/kill-culprits.ts';
import { formatKill, reportKill, summariseKill } from '../../kill/kill-report.ts';
import { lookAround } from '../../kill/look.ts';
import { realKernel } from '../../process/end/kernel.ts';
import { QUIET_HANDLER_MS } from '../../process/end/saving.ts';
import { tryListProcesses } from '../../process/table.ts';
import { findOwnClient } from '../../sessions/caller.ts';
import { findCaller } from '../../sessions/command-caller.ts';
import { scanProcesses } from '../../sessions/one-off-scan.ts';
import { logEvent, logTargets } from '../../store/event-log.ts';
import { findHome, type Home } from '../../store/home.ts';
import { withLeftovers } from '../../store/light/leftovers-file.ts';
import { readOwnVerdict } from '../../store/light/read-verdict.ts';
import { readSilences } from '../../store/light/silences.ts';

export interface KillOptions {
  dryRun?: boolean;
  confirmed?: boolean;
  wholeLine?: boolean;
  only?: boolean;
  json?: boolean;
  quiet?: boolean;
  /** For `end`, which an agent may be allowed to run unasked. */
  takesNoConsent?: boolean;
}

function askAtTerminal(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<boolean>((resolve) => {
    terminal.once('close', () => resolve(false));
    terminal.question(`${question} [y/N] `, (answer) => resolve(/^y(es)?$/i.test(answer.trim())));
  }).finally(() => terminal.close());
}

function refuseConsent(targets: string[]): never {
  const command = `${killCommand(targets.join(' '))} --confirmed`;
  throw refusal(`nothing was ended, since this needs the person's word. Ask them. If they agree: ${command}`);
}

/** Once, when the wait has become a long one. */
function tellOfWait(): NonNullable<KillRequest['onWait']> {
  let firstAt: number | undefined;
  return (targets) => {
    firstAt ??= performance.now();
    if (performance.now() - firstAt < QUIET_HANDLER_MS) return;
    firstAt = Number.POSITIVE_INFINITY;
    console.error(`mac-pressure: waiting for PID ${targets.map(({ pid }) => pid).join(', ')}, which may be saving`);
  };
}

async function requestOf(home: Home, targets: string[], options: KillOptions): Promise<KillRequest> {
  const { dryRun = false, confirmed = false, wholeLine, only } = options;
  const scan = once(() => scanProcesses(home).catch(() => undefined));
  const caller = await findCaller(home, process.env, findOwnClient(), scan);
  // An agent's pseudo-terminal has no person at it.
  const canAsk = !caller.isAgent && !dryRun && process.stdin.isTTY && process.stderr.isTTY;
  const askPerson = async (question: string, isMoreThanShown: boolean): Promise<boolean> =>
    (confirmed && !isMoreThanShown) || (canAsk && askAtTerminal(question));
  return {
    targets,
    dryRun,
    isConfirmed: confirmed,
    reach: (wholeLine && 'whole-line') || (only && 'only') || undefined,
    caller,
    askPerson: options.takesNoConsent ? () => refuseConsent(targets) : askPerson,
    look: async () => lookAround(await scan()),
    beforeSignal: (members) => logTargets(home, members),
    onWait: options.quiet ? undefined : tellOfWait(),
    readState: () => ({ verdict: withLeftovers(home, readOwnVerdict(home)), kept: readSilences(home).kept }),
    kernel: realKernel,
  };
}

/** Returns the exit code. */
export async function runKill(targets: string[], options: KillOptions): Promise<number> {
  const home = findHome();
  const request = await requestOf(home, targets, options);
  const { conduct, session } = request.caller;
  const log = (type: 'kill' | 'kill-refused', text: string, details: object): boolean =>
    request.dryRun ||
    logEvent(home, type, text, { ...details, conduct, sessionPid: session?.pid, confirmed: options.confirmed });
  const heldBytes = new Map(tryListProcesses().map(({ pid, memoryBytes }) => [pid, memoryBytes]));
  try {
    const report = reportKill(await killCulprits(request), heldBytes, request.dryRun);
    const { ended, allGone, freedBytes, culprits } = report;
    const summary = printable(`${culprits.map(({ text }) => text).join('; ')}. ${summariseKill(report)}`, 1000);
    const isLogged = log(ended > 0 || allGone ? 'kill' : 'kill-refused', summary, { ended, freedBytes, culprits });
    if (!options.quiet) console.log(options.json ? JSON.stringify(report) : formatKill(report));
    if (!isLogged) console.error(`mac-pressure: this could not be logged, since ${home.history} cannot be written.`);
    return allGone ? 0 : EXIT.refused;
  } catch (error) {
    if (error instanceof UserError) log('kill-refused', error.message, {});
    throw error;
  }
}
