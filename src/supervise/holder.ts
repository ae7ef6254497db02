// When a pane's first process ends, the kernel hangs up on all that is left in the pane. A wrapper such as `make` or
// `npm` dies of TERM at once, and the service behind it would get no time to save. So the first process is always a small
// shell, the holder. The command is its child, and it ends as the command did, unless a stop has asked it to stay.
// As in any script, a command that moves to a process group of its own, as `timeout` does, cannot read the terminal.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessFacts, parseInstanceId } from '../process/facts.ts';
import { readProcess } from '../process/identity.ts';
import { tryReadText } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { findPane, startPane } from './tmux.ts';
import { unitFolder } from './unit.ts';

// It shares the command's process group, so it catches what Ctrl-C or `kill 0` sends there. URG asks it to stay.
// Its standard error is a file, whose first line is its PID and the command's. A second line is the shell's remark on a
// death by signal, which `$?` does not tell from an exit code above 128. Bash makes that remark only outside its POSIX
// mode, and never for PIPE or for a signal that it catches.
const SCRIPT = `trap : INT QUIT TERM USR1 USR2; trap mp_stays=1 URG
command set +o posix 2> /dev/null
mp_file=$MAC_PRESSURE_HOME/supervise/units/$1/holder; shift
exec 2> "$mp_file" 3< "$mp_file"
/bin/sh -c 'echo $PPID $$ >&2 && exec "$@" 2>&1 3<&-' mac-pressure "$@"
mp_status=$?
while [ "$mp_stays" ]; do sleep 1; done
trap - INT QUIT TERM USR1 USR2; ulimit -c 0
[ $mp_status -gt 128 ] || exit $mp_status
{ read -r mp_pids; read -r mp_remark; } <&3
case $(kill -l $mp_status) in INT|QUIT|TERM|USR1|USR2|PIPE) mp_remark=presumed; esac
[ "$mp_remark" ] && kill -$((mp_status - 128)) $$
exit $mp_status`;
const POLL_MS = 20;

const holderFile = (home: Home, name: string): string => join(unitFolder(home, name), 'holder');

/** `undefined` unless this process is the unit's holder, and has started the command. */
function heldPid(home: Home, name: string, holderPid: number): number | undefined {
  const [, parent, child] = /^(\d+) (\d+)\n/.exec(tryReadText(holderFile(home, name)) ?? '') ?? [];
  return Number(parent) === holderPid ? Number(child) : undefined;
}

function readLiving(pid: number): ProcessFacts | undefined {
  const facts = readProcess(pid);
  return facts?.zombie ? undefined : facts;
}

/** The instance id of a pane's command, while that runs. In a pane that release 0.1 started, it is the first process. */
export function commandIn(home: Home, name: string, panePid: number): string | undefined {
  const facts = readLiving(heldPid(home, name, panePid) ?? panePid);
  return facts && [facts.pid, facts.ppid].includes(panePid) ? facts.instanceId : undefined;
}

/** The holder of this command, which outlives it after an interrupted stop. */
export async function findHolder(home: Home, name: string, instanceId: string): Promise<ProcessFacts | undefined> {
  const pane = await findPane(home, name).catch(() => undefined);
  if (!pane || pane.isDead || heldPid(home, name, pane.pid) !== parseInstanceId(instanceId)?.pid) return undefined;
  return readLiving(pane.pid);
}

/** Starts `command` below a holder, and returns its instance id, unless it has already ended. */
export async function startHeld(home: Home, name: string, command: string[]): Promise<string | undefined> {
  rmSync(holderFile(home, name), { force: true });
  const holderPid = await startPane(home, name, ['/bin/sh', '-c', SCRIPT, 'mac-pressure', name, ...command]);
  while (!heldPid(home, name, holderPid) && readLiving(holderPid)) await sleep(POLL_MS);
  return commandIn(home, name, holderPid);
}
