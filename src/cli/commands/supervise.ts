import type { Command } from 'commander';
import { EXIT, refusal, usageError } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';
import { ENDING_SIGNALS } from '../../process/types.ts';
import { planLauncher } from '../../setup/launcher.ts';
import { applyChange } from '../../setup/plan.ts';
import { restartOnUpgrade } from '../../setup/services/restart-on-upgrade.ts';
import { planService, planServiceRemoval } from '../../setup/services/service.ts';
import { loadConfig } from '../../store/config/load.ts';
import type { Config } from '../../store/config/schema.ts';
import { findHome, type Home } from '../../store/home.ts';
import { logUnitEvent } from '../../supervise/log.ts';
import { loadSupervisedConfig, runSupervisor } from '../../supervise/loop.ts';
import { readStates } from '../../supervise/state.ts';
import { readSuperviseStatus } from '../../supervise/status.ts';
import { type StopOptions, stopUnit } from '../../supervise/stop.ts';
import { againHint, isPaused, pause, resumeAll, resumeCommand, resumeUnit } from '../../supervise/switches.ts';
import { attachPane, findPane } from '../../supervise/tmux.ts';
import { unitsOf } from '../../supervise/unit.ts';
import { statusText } from '../views/supervise.ts';

/** The name that was given, or all names if none was. Throws for one that is not known. */
async function namesFor(home: Home, name?: string, config?: Config): Promise<string[]> {
  const listed = unitsOf((config ?? (await loadConfig(home))).supervise, home).map((unit) => unit.name);
  const known = [...new Set([...listed, ...readStates(home).keys()])];
  if (name === undefined) return known;
  if (known.includes(name)) return [name];
  throw usageError(`nothing supervised is named ${printable(name)}. Known: ${known.join(', ') || 'none'}`);
}

async function supervise(): Promise<void> {
  restartOnUpgrade();
  const ending = new AbortController();
  for (const signal of ENDING_SIGNALS) process.once(signal, () => ending.abort());
  await runSupervisor(findHome(), ending.signal);
}

async function showStatus({ json }: { json?: boolean }): Promise<void> {
  const home = findHome();
  const status = readSuperviseStatus(home, unitsOf((await loadConfig(home)).supervise, home));
  console.log(json ? JSON.stringify(status) : await statusText(status, Date.now()));
}

async function pauseUnits(name?: string): Promise<void> {
  const home = findHome();
  await namesFor(home, name);
  pause(home, name);
  console.log(`Paused: ${name ?? 'everything'} is left as it is until ${resumeCommand(name)}`);
}

async function resumeUnits(name?: string): Promise<void> {
  const home = findHome();
  const names = await namesFor(home, name);
  if (name === undefined) resumeAll(home, names);
  const staysDown = name !== undefined && resumeUnit(home, name);
  if (isPaused(home)) console.log(`The whole supervisor is still paused: ${resumeCommand()}`);
  else if (staysDown) console.log(`${name} has finished, so it stays down. ${againHint(name)}`);
  else console.log('Resumed, from the next check.');
}

async function stopUnits(name: string | undefined, options: StopOptions): Promise<void> {
  const home = findHome();
  const config = await loadConfig(home);
  const names = await namesFor(home, name, config);
  // All are paused first, so that none is restarted for missing another. Agents go before the services that they use.
  // One that has left the config may be either.
  const { agents, services } = config.supervise;
  const rankOf = (each: string): number => Number(Object.hasOwn(agents, each)) - Number(Object.hasOwn(services, each));
  const paused = names.toSorted((a, b) => rankOf(a) - rankOf(b)).map((each) => [each, pause(home, each)] as const);
  let runningAgent: string | undefined;
  for (const [each, undoPause] of paused.reverse()) {
    const isService = Object.hasOwn(services, each);
    if (isService && runningAgent) {
      undoPause();
      console.log(`${each} is left as it was, since ${runningAgent} still runs and may use it.`);
      continue;
    }
    const { isGone, isForbidden, lines } = await stopUnit(home, each, config, options);
    if (isForbidden) undoPause();
    const outcome = isGone ? 'stopped' : 'not ended, but paused';
    console.log(isForbidden ? `${each} is left as it was.` : `${each} is ${outcome} until ${resumeCommand(each)}`);
    for (const line of lines) console.log(`  ${line}`);
    if (lines.length > 0) logUnitEvent(home, each, isGone ? 'stopped' : 'held', lines.join('. '));
    if (isGone) continue;
    process.exitCode = EXIT.refused;
    if (!isService) runningAgent = each;
  }
}

async function attach(name: string): Promise<void> {
  const home = findHome();
  await namesFor(home, name);
  const pane = await findPane(home, name);
  if (!pane) throw refusal(`${name} is not in tmux. See: mac-pressure supervise status`);
  if (!(await attachPane(home, pane))) process.exitCode = EXIT.refused;
}

async function switchService(isOn: boolean): Promise<void> {
  const home = findHome();
  if (isOn) await loadSupervisedConfig(home);
  const changes = isOn
    ? [...planLauncher(home), ...planService(home, 'supervisor').changes]
    : planServiceRemoval(home, 'supervisor');
  for (const change of changes) console.log(await applyChange(change));
}

export function define(command: Command): void {
  command.action(supervise);
  const sub = (name: string, description: string): Command => command.command(name).description(description);
  sub('status', 'show each agent and service').option('--json', 'for scripts').action(showStatus);
  sub('attach <name>', 'watch one in tmux; Ctrl-b d leaves it running').action(attach);
  sub('pause [name]', 'start, restart and shed nothing').action(pauseUnits);
  sub('resume [name]', 'undo pause and stop, and retry after a crash loop').action(resumeUnits);
  sub('stop [name]', 'end one or all, and keep them down')
    .option('--force', 'even if that hangs up a job that was meant to live on, or skips exit hooks')
    .option('--confirmed', 'for an agent: the person has agreed to stop their program')
    .action(stopUnits);
  sub('enable', 'run the supervisor from login').action(() => switchService(true));
  sub('disable', 'undo enable; what is running runs on').action(() => switchService(false));
}
