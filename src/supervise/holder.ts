// When a pane's first process ends, the kernel hangs up on all that is left in the pane: on a job in the background of
// a command that has crashed, and on a service that is still saving behind a wrapper. So the command runs below two small
// shells, the holder. When it has ended, the inner one notes how and pauses, and the pane stays open until we close it.
// It takes two, since tmux resumes a first process that is paused.

import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../core/errors.ts';
import type { ProcessFacts } from '../process/facts.ts';
import { lifeOf, readLiving } from '../process/identity.ts';
import { HOLDER_MARK } from '../programs/classify.ts';
import { tryReadText, writeAtomically } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { LAYOUT } from '../store/layout.ts';
import { type Ending, findPane, type Pane, startPane } from './tmux.ts';
import { unitPath } from './unit.ts';

const OUTER_SCRIPT = `: ${HOLDER_MARK}; exec 4>&1; "$@"; exit`;

// It has job control, so the command leads the terminal's foreground group, as a typed one does. Otherwise one that takes
// a group of its own, such as `timeout`, could not read the terminal. It also resumes the command when
// that stops, as tmux does a first process.
// Bash leaves a loop when its command gets Ctrl-Z, hence the recursion, and exits when that dies of Ctrl-C, hence the trap.
// Its standard error is a file, whose first line has the PIDs of both shells and the command. A further line is the shell's
// remark on a death by signal, which `$?` does not tell from an exit code above 128. Bash makes that remark only outside
// its POSIX mode, and no shell makes it for every signal.
const INNER_SCRIPT = `: ${HOLDER_MARK}; trap : INT QUIT
command set +o posix 2> /dev/null
mp_file=$MAC_PRESSURE_HOME/${LAYOUT.units.path}/$1/holder; shift
exec 2> "$mp_file" 3< "$mp_file" > /dev/null
mp_is_there() { [ "$mp_pid" ] || read -r mp_outer mp_inner mp_pid <&3; kill -0 $mp_pid 2> /dev/null; }
mp_resume() {
  [ $1 -gt 128 ] && mp_is_there || { mp_status=$1; return; }
  while read -r mp_remark; do :; done <&3
  fg
  mp_resume $?
}
mp_end() {
  mp_is_there
  read -r mp_remark <&3
  case $(kill -l $mp_status) in INT|QUIT|TERM|USR1|USR2|PIPE) mp_remark=presumed; esac
  mp_how="code $mp_status"
  [ $mp_status -gt 128 ] && [ "$mp_remark" ] && mp_how="signal $((mp_status - 128))"
  [ -t 4 ] && kill -0 $PPID && echo "ended with $mp_how" >&2 && kill -STOP $$
}
mp_status=130; trap mp_end EXIT
/bin/sh -c 'echo $0 $PPID $$ >&2 && exec "$@" >&4 2>&4 3<&- 4>&-' $PPID "$@"
mp_resume $?`;

/** The `sh` of macOS is bash 3.2, which has no job control once its standard error is a file. A Mac has dash too. */
const INNER_SHELL = existsSync('/bin/dash') ? '/bin/dash' : '/bin/sh';
const POLL_MS = 20;
const NOTE_MS = 2000;

const holderFile = (home: Home, name: string): string => unitPath(home, name, 'holder');
const startFile = (home: Home, name: string): string => unitPath(home, name, 'last-start');

/** The instance id of its last start's first process. It outlasts the pane, as a detached job does. */
export const lastStartOf = (home: Home, name: string): string | undefined => tryReadText(startFile(home, name));
export const forgetLastStart = (home: Home, name: string): void => rmSync(startFile(home, name), { force: true });

/** `undefined` unless this pane runs the unit's holder, and that has started the command. */
function pidsBelow(home: Home, name: string, panePid: number): { inner: number; command: number } | undefined {
  const [, outer, inner, command] = /^(\d+) (\d+) (\d+)\n/.exec(tryReadText(holderFile(home, name)) ?? '') ?? [];
  return Number(outer) === panePid ? { inner: Number(inner), command: Number(command) } : undefined;
}

/** The instance id of a pane's command, while that runs. Without a holder's note, it is the pane's first process. */
export function commandIn(home: Home, name: string, panePid: number): string | undefined {
  const pids = pidsBelow(home, name, panePid);
  const facts = readLiving(pids?.command ?? panePid);
  return !pids || facts?.ppid === pids.inner ? facts?.instanceId : undefined;
}

export interface Holder {
  pane: Pane;
  outer: ProcessFacts;
  inner: ProcessFacts;
  /** The instance id of its command, while that runs. */
  command?: string;
}

export async function findHolder(home: Home, name: string): Promise<Holder | undefined> {
  const pane = await findPane(home, name).catch(() => undefined);
  const pids = pane && !pane.isDead ? pidsBelow(home, name, pane.pid) : undefined;
  if (!pane || !pids) return undefined;
  const [outer, inner] = [readLiving(pane.pid), readLiving(pids.inner)];
  if (!outer || inner?.ppid !== outer.pid) return undefined;
  return { pane, outer, inner, command: commandIn(home, name, pane.pid) };
}

export function hasLostPane(home: Home, name: string): boolean {
  const outer = lastStartOf(home, name);
  return !!outer && lifeOf(outer) === 'gone';
}

/** The holder notes nothing of a command that ends after its pane, since that was made to leave. */
function notedEnding(home: Home, name: string): Ending | undefined {
  const note = /^ended with (?:code (\d+)|signal (\d+))$/m.exec(tryReadText(holderFile(home, name)) ?? '');
  return note ? { exitCode: note[1], signal: note[2] } : undefined;
}

/** How the unit's command has ended. `undefined` when its pane is gone, unless it had finished by then. */
export async function findEnding(home: Home, name: string): Promise<Ending | undefined> {
  // A tmux that does not answer, as on a machine that thrashes, must not turn a success into a crash.
  const pane = await findPane(home, name).catch(() => null);
  if (pane === undefined) return notedEnding(home, name)?.exitCode === '0' ? { exitCode: '0' } : undefined;
  if (pane && !pidsBelow(home, name, pane.pid)) return pane;
  // The holder makes its note a moment after the command's end. Counting sleeps gives it longer on a stalled machine.
  for (let waitedMs = 0; waitedMs < NOTE_MS; waitedMs += POLL_MS) {
    const ending = notedEnding(home, name);
    if (ending) return ending;
    await sleep(POLL_MS);
  }
  return {};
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
  // It runs by now, so a full disk must not make this a failed start.
  attempt(() => writeAtomically(startFile(home, name), readLiving(panePid)?.instanceId ?? ''));
  while (!pidsBelow(home, name, panePid) && readLiving(panePid)) await sleep(POLL_MS);
  return commandIn(home, name, panePid);
}
