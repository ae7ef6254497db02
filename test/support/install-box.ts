import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { tryReadText, writeAtomically } from '../../src/store/files.ts';
import { homeAt } from '../../src/store/home.ts';
import { BIN, sandbox, tempFolder } from './sandbox.ts';

/** Means something to a shell, to XML, to systemd and to Gemini's settings. */
export const AWKWARD_NAME = `it's "a" $HOME & <b> 100%h é`;

// Each keeps one service's state in files, and answers as the real program does.
const STAND_INS = {
  launchctl: `case $1 in
  print) case $2 in gui/*/*) [ -e "$0.$(basename "$2")" ] || exit 113; echo '	state = running' ;; esac ;;
  bootout) rm "$0.$(basename "$2")" 2>/dev/null || exit 3; touch "$0.busy" ;;
  bootstrap) if rm "$0.busy" 2>/dev/null; then exit 5; fi; touch "$0.$(basename "$3" .plist)" ;;
esac`,
  systemctl: `case $2 in
  show-environment) echo "HOME=$HOME" ;;
  restart) touch "$0.$3" ;;
  disable) rm -f "$0.$4" ;;
  is-*) [ -e "$0.$3" ] || exit 3 ;;
esac`,
  loginctl: 'echo Linger=no',
};

/**
 * A temporary HOME for `install`, whose PATH has Node, the system's tools and stand-ins for the service managers.
 * Only those named in `working` answer. Whatever was installed is uninstalled when the test ends.
 */
export function installBox({ working = [], homeName = '.mac-pressure', env: extraEnv = {} } = {}) {
  const tools = tempFolder();
  symlinkSync(process.execPath, join(tools, 'node'));
  for (const [name, script] of Object.entries(STAND_INS)) {
    const body = working.includes(name) ? `echo "$*" >>"$0.calls"\n${script}` : 'exit 1';
    writeAtomically(join(tools, name), `#!/bin/sh\n${body}\n`, 0o755);
  }
  const box = sandbox({ PATH: `${tools}:/usr/bin:/bin`, MAC_PRESSURE_NETDATA: join(tools, 'netdata'), ...extraEnv });
  const home = homeAt(join(box.userHome, homeName));
  box.env.MAC_PRESSURE_HOME = home.root;
  Object.assign(box.home, home);
  const at = (...parts) => join(box.userHome, ...parts);
  onTestFinished(() => existsSync(join(home.root, 'services')) && execa(BIN, ['uninstall'], { env: box.env }));
  return {
    ...box,
    tools,
    at,
    write(path, text, mode = 0o644) {
      mkdirSync(join(at(path), '..'), { recursive: true });
      writeAtomically(at(path), text, mode);
    },
    read: (path) => readFileSync(at(path), 'utf8'),
    calls: (name) => tryReadText(join(tools, `${name}.calls`))?.split('\n') ?? [],
    /** Runs the command that Claude Code has for a prompt, in a client's bare environment. */
    prompt(env = {}) {
      const { command } = JSON.parse(readFileSync(at('.claude/settings.json'), 'utf8')).hooks.UserPromptSubmit[0]
        .hooks[0];
      const { PATH, HOME, DOCKER_HOST } = box.env;
      const options = { env: { PATH, HOME, DOCKER_HOST, ...env }, extendEnv: false, reject: false };
      return execa('/bin/sh', ['-c', command], { ...options, input: '{"session_id":"s"}' });
    },
  };
}

/** Every path below a folder, with its mode and content. */
export function treeOf(folder) {
  return Object.fromEntries(
    readdirSync(folder).map((name) => {
      const path = join(folder, name);
      const stats = lstatSync(path);
      if (stats.isSymbolicLink()) return [name, `-> ${readlinkSync(path)}`];
      return [name, stats.isDirectory() ? treeOf(path) : `${stats.mode.toString(8)} ${readFileSync(path, 'utf8')}`];
    }),
  );
}
