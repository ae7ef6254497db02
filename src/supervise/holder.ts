// When a pane's first process ends, the kernel hangs up on all that is left in the pane. A wrapper such as `make` or
// `npm` dies of TERM at once, and the service behind it would get no time to save. So the command runs below two small
// shells, the holder. They end as the command did, unless a stop has paused the inner one, which keeps the pane as it is.
// It takes two, since tmux resumes a first process that is paused.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessFacts, pidOfInstance } from '../process/facts.ts';
import { readLiving } from '../process/identity.ts';
import { HOLDER_MARK } from '../programs/classify.ts';
import { tryReadText } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { LAYOUT } from '../store/layout.ts';
import { findPane, startPane } from './tmux.ts';
import { unitFolder } from './unit.ts';

// It passes the terminal on as descriptor 4, and ends in the way that the inner shell tells it to.
const OUTER_SCRIPT = `: ${HOLDER_MARK}; exec 4>&1; mp_end=$(exec "$@"); ulimit -c 0; eval "$mp_end"`;

// It has job control, so the command leads the terminal's foreground group, as a typed one does. Otherwise one that takes
// a group of its own, such as `timeout`, could not read the terminal. It also does what tmux and the kernel do for a first
// process: resume it when it stops, and hang up on its group when it ends.
// Bash leaves a loop when its command gets Ctrl-Z, hence the recursion, and exits when that dies of Ctrl-C, hence the trap.
// Its standard error is a file, whose first line has the PIDs of both shells and the command. A further line is the shell's
// remark on a death by signal, which `$?` does not tell from an exit code above 128. Bash makes that remark only outside
// its POSIX mode, and no shell makes it for every signal.
const INNER_SCRIPT = `: ${HOLDER_MARK}; trap : INT QUIT
command set +o posix 2> /dev/null
mp_file=$MAC_PRESSURE_HOME/${LAYOUT.units.path}/$1/holder; shift
exec 2> "$mp_file" 3< "$mp_file" 5>&1 > /dev/null
mp_is_there() { [ "$mp_pid" ] || read -r mp_outer mp_inner mp_pid <&3; kill -0 $1$mp_pid 2> /dev/null; }
mp_resume() {
  [ $1 -gt 128 ] && mp_is_there || { mp_status=$1; return; }
  while read -r mp_remark; do :; done <&3
  fg
  mp_resume $?
}
mp_end() {
  mp_is_there - && kill -HUP -$mp_pid
  read -r mp_remark <&3
  case $(kill -l $mp_status) in INT|QUIT|TERM|USR1|USR2|PIPE) mp_remark=presumed; esac
  [ $mp_status -gt 128 ] && [ "$mp_remark" ] && echo "kill -$((mp_status - 128)) $PPID" >&5
  echo "exit $mp_status" >&5
}
mp_status=130; trap mp_end EXIT
/bin/sh -c 'echo $0 $PPID $$ >&2 && exec "$@" >&4 2>&4 3<&- 4>&- 5>&-' $PPID "$@"
mp_resume $?`;

/** The `sh` of macOS is bash 3.2, which has no job control once its standard error is a file. A Mac has dash too. */
const INNER_SHELL = existsSync('/bin/dash') ? '/bin/dash' : '/bin/sh';
const POLL_MS = 20;

const holderFile = (home: Home, name: string): string => join(unitFolder(home, name), 'holder');

/** `undefined` unless this pane runs the unit's holder, and that has started the command. */
function pidsBelow(home: Home, name: string, panePid: number): { inner: number; command: number } | undefined {
  const [, outer, inner, command] = /^(\d+) (\d+) (\d+)\n/.exec(tryReadText(holderFile(home, name)) ?? '') ?? [];
  return Number(outer) === panePid ? { inner: Number(inner), command: Number(command) } : undefined;
}

/** The instance id of a pane's command, while that runs. In a pane that release 0.1 started, it is the first process. */
export function commandIn(home: Home, name: string, panePid: number): string | undefined {
  const pids = pidsBelow(home, name, panePid);
  const facts = readLiving(pids?.command ?? panePid);
  return !pids || facts?.ppid === pids.inner ? facts?.instanceId : undefined;
}

/** The holder of this command, which outlives it after an interrupted stop. */
export async function findHolder(
  home: Home,
  name: string,
  instanceId: string,
): Promise<{ outer: ProcessFacts; inner: ProcessFacts } | undefined> {
  const pane = await findPane(home, name).catch(() => undefined);
  const pids = pane && !pane.isDead ? pidsBelow(home, name, pane.pid) : undefined;
  if (!pane || !pids || pids.command !== pidOfInstance(instanceId)) return undefined;
  const [outer, inner] = [readLiving(pane.pid), readLiving(pids.inner)];
  return outer && inner?.ppid === outer.pid ? { outer, inner } : undefined;
}

/** Starts `command` below a holder, and returns its instance id, unless it has already ended. */
export async function startHeld(
  home: Home,
  name: string,
  command: string[],
  innerShell = INNER_SHELL,
): Promise<string | undefined> {
  rmSync(holderFile(home, name), { force: true });
  const inner = [innerShell, '-mc', INNER_SCRIPT, 'mac-pressure', name, ...command];
  const panePid = await startPane(home, name, ['/bin/sh', '-c', OUTER_SCRIPT, 'mac-pressure', ...inner]);
  while (!pidsBelow(home, name, panePid) && readLiving(panePid)) await sleep(POLL_MS);
  return commandIn(home, name, panePid);
}
