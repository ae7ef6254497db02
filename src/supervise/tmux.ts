// A tmux server of our own. Only constants, unit names and pane ids reach its command line, which it parses.

import { execa, type Options } from 'execa';
import { ALL_CLIENTS } from '../clients/index.ts';
import { refusal } from '../core/errors.ts';
import { shortHash } from '../core/hash.ts';
import { printable } from '../core/safe-text.ts';
import { type Home, makePrivateFolder } from '../store/home.ts';
import { logCommandFor } from './output-log.ts';
import { UNIT_VARIABLES } from './unit.ts';

const MAX_SOCKET_PATH_BYTES = 100;
const TIMEOUT_MS = 20_000;
/** Marks a unit's pane, since the person may open others beside it. */
const MARK = '@mac-pressure';
/** The mark of a pane that stays open only for what a unit has left in it. No unit can have this name. */
const SET_ASIDE = '-aside';
const NO_SERVER = /no server running|No such file or directory|server exited|no current target|no sessions/;

/** What says that a process runs under a terminal or an agent session, which a supervised one does not. */
const NOT_HANDED_ON = new RegExp(`^(TMUX(_PANE)?|AI_AGENT|MAC_PRESSURE_(SERVICE|${UNIT_VARIABLES.join('|')}))$`);

const isHandedOn = (name: string): boolean =>
  !NOT_HANDED_ON.test(name) && !ALL_CLIENTS.some(({ processes }) => processes.insideVariables.test(name));

export interface Ending {
  exitCode?: string;
  signal?: string;
}

export interface Pane extends Ending {
  /** The name of its unit. Empty for a pane that the person has opened. */
  unit: string;
  session: string;
  id: string;
  pid: number;
  isDead: boolean;
}

/** The socket is in our home where the path is short enough for one, since cleaners empty `/tmp`. */
export function socketArguments(home: Home): string[] {
  const path = home.tmuxSocket;
  return Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES ? ['-S', path] : ['-L', `mac-pressure-${shortHash(path)}`];
}

function tmuxOptions(home: Home) {
  const inherited = Object.entries(process.env).filter(([name]) => isHandedOn(name));
  const env = { ...Object.fromEntries(inherited), MAC_PRESSURE_HOME: home.root };
  return { env, extendEnv: false, reject: false } satisfies Options;
}

/** Runs the commands as one sequence, so that nothing happens in the server between them. */
async function tmux(home: Home, ...commands: string[][]): Promise<string> {
  makePrivateFolder(home.supervise);
  const sequence = commands.flatMap((command, index) => (index > 0 ? [';', ...command] : command));
  // The user's tmux.conf stays out: a plugin there could restore their sessions into this server.
  const words = [...socketArguments(home), '-f', '/dev/null', ...sequence];
  // execa's clean-up would have a TERM kill the supervisor, which must finish its check.
  const options = { ...tmuxOptions(home), cwd: '/', stdin: 'ignore', timeout: TIMEOUT_MS, cleanup: false } as const;
  const { failed, code, stdout, stderr } = await execa('tmux', words, options);
  if (code === 'ENOENT') throw refusal('supervise needs tmux 3 or later on PATH: brew or apt install tmux.');
  if (failed) throw new Error(`tmux failed: ${printable(stderr?.trim() || 'no answer')}`);
  return stdout;
}

/** Throws when tmux is missing. */
export const requireTmux = (home: Home): Promise<string> => tmux(home, ['-V']);

function parsePane(line: string): Pane {
  const [unit = '', session = '', id = '', pid, dead, exitCode, signal] = line.split(':');
  return { unit, session, id, pid: Number(pid), isDead: dead === '1', exitCode, signal };
}

async function listPanes(home: Home): Promise<Pane[]> {
  const fields = [MARK, 'session_name', 'pane_id', 'pane_pid', 'pane_dead', 'pane_dead_status', 'pane_dead_signal'];
  try {
    const listing = await tmux(home, ['list-panes', '-a', '-F', fields.map((field) => `#{${field}}`).join(':')]);
    return listing.split('\n').map(parsePane);
  } catch (error) {
    if (NO_SERVER.test(String(error))) return [];
    throw error;
  }
}

export const findPane = async (home: Home, name: string): Promise<Pane | undefined> =>
  (await listPanes(home)).find(({ unit }) => unit === name);

export const findPanesSetAside = async (home: Home): Promise<Pane[]> =>
  (await listPanes(home)).filter(({ unit }) => unit === SET_ASIDE);

/** The unit's next start then gets a new pane. */
export async function setPaneAside(home: Home, pane: Pane): Promise<void> {
  await tmux(home, ['set-option', '-p', '-t', pane.id, '--', MARK, SET_ASIDE]);
}

/** The variables in which the server, which an earlier supervisor may have started, differs from us. */
async function staleVariables(home: Home): Promise<string[]> {
  const shown = await tmux(home, ['show-environment', '-gs']).catch(() => '');
  // Only this form tells a name from a line inside a value, which must reach no command line.
  const entries = shown.matchAll(/^(\w+)="((?:\\.|[^"\\])*)"; export \1;$/gms);
  const theirs = new Map([...entries].map(([, name = '', value = '']) => [name, value.replace(/\\(.)/gs, '$1')]));
  const own: NodeJS.ProcessEnv = tmuxOptions(home).env;
  const names = new Set([...theirs.keys(), ...Object.keys(own)]);
  return [...names].filter((name) => /^\w+$/.test(name) && theirs.get(name) !== own[name]);
}

/** A new session takes the variables that this option names from us, so no value is on a command line. */
async function sessionOpening(home: Home, name: string, command: string[], hasServer: boolean): Promise<string[][]> {
  const stale = hasServer ? await staleVariables(home) : [];
  return [
    ['set-option', '-g', 'update-environment', stale.join(' ')],
    ['new-session', '-d', '-s', name, '-x', '160', '-y', '50', ...command],
    ['set-option', '-gu', 'update-environment'],
  ];
}

/** The sessions that this process has opened, and which so have its variables. */
const ownSessions = new Set<string>();

/** Starts `command` in the unit's pane, with its output piped to a new log. Returns its PID. */
export async function startPane(home: Home, name: string, command: string[]): Promise<number> {
  // tmux can miss a child's exit, and then learns of it only when another child ends.
  if ((await findPane(home, name))?.isDead === false) await tmux(home, ['run-shell', 'true']);
  const panes = await listPanes(home);
  const old = panes.find(({ unit }) => unit === name);
  const hasSession = panes.some(({ session }) => session === name);
  const key = `${home.root} ${name}`;
  // Reusing the pane keeps a person who is watching attached. One that still runs makes tmux refuse.
  const pane = ownSessions.has(key) || !old?.isDead ? old : undefined;
  const target = ['-t', pane?.id ?? `=${name}:`];
  // Whoever watches the earlier session then moves to the newest.
  const retiring = [
    ['set-option', '-t', `=${name}:`, 'detach-on-destroy', 'off'],
    ['rename-session', '-t', `=${name}:`, `${name}+${Date.now()}`],
  ];
  const opening =
    pane || (hasSession && ownSessions.has(key))
      ? [[pane ? 'respawn-pane' : 'new-window', ...target, ...command]]
      : [
          ...(hasSession ? retiring : []),
          ...(await sessionOpening(home, name, command, panes.length > 0)),
          ...(old ? [['kill-pane', '-t', old.id]] : []),
        ];
  const pid = await tmux(
    home,
    ...opening,
    ['set-option', '-p', ...target, 'remain-on-exit', 'on'],
    ['set-option', '-p', ...target, MARK, name],
    // tmux would name the window for the pane's first process, which is only a shell.
    ['rename-window', ...target, '--', name],
    ['pipe-pane', ...target, logCommandFor(home, name)],
    ['display-message', '-p', ...target, '#{pane_pid}'],
  );
  if (!pane) ownSessions.add(key);
  return Number(pid);
}

/** Shows the pane on our terminal until the person leaves it. Returns whether that worked. */
export async function attachPane(home: Home, pane: Pane): Promise<boolean> {
  const words = [...socketArguments(home), 'attach-session', '-t', pane.id];
  return !(await execa('tmux', words, { ...tmuxOptions(home), stdio: 'inherit' })).failed;
}

/** Another `stop` may have closed it first. */
export async function closePane(home: Home, pane: Pane): Promise<void> {
  await tmux(home, ['kill-pane', '-t', pane.id]).catch(async (error) => {
    if ((await listPanes(home)).some(({ id }) => id === pane.id)) throw error;
  });
}
