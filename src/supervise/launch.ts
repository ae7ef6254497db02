// The command, its environment and its prompt go to the pane as files, one for each value. A fixed script reads them
// into variables, deletes them and becomes the command, so no shell and no tmux ever parses a value.

import { rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import which from 'which';
import { printable } from '../core/safe-text.ts';
import { writeAtomically } from '../store/files.ts';
import { type Home, makePrivateFolder } from '../store/home.ts';
import { LAYOUT } from '../store/layout.ts';
import { readEnvFile } from './env-file.ts';
import { startHeld } from './holder.ts';
import type { Prompt } from './recovery-prompt.ts';
import { type UNIT_VARIABLES, type Unit, unitPath } from './unit.ts';

// With TMUX set, an agent's own `tmux kill-server` would reach our server, and end every unit.
const SCRIPT = `unset TMUX TMUX_PANE
mp_folder=$MAC_PRESSURE_HOME/${LAYOUT.units.path}/$1/launch
mp_read() {
  mp_text=
  while IFS= read -r mp_line; do mp_text="$mp_text$mp_line
"; done < "$1"
  mp_text=$mp_text$mp_line
}
set --
for mp_file in "$mp_folder"/word.*; do mp_read "$mp_file"; set -- "$@" "$mp_text"; done
mp_read "$mp_folder/cwd"; cd "$mp_text" || exit
for mp_file in "$mp_folder"/variable.*; do mp_read "$mp_file"; export "$mp_text"; done
if [ -f "$mp_folder/stdin" ]; then exec < "$mp_folder/stdin"; fi
/bin/rm -rf "$mp_folder"
exec "$@"`;

/** A prompt that opens with a list would be read as an option. */
const asOperand = (text: string): string => (text.startsWith('-') ? `\n${text}` : text);

/** Returns the unit's own variables. Throws, with the cause, when it could not start. */
function checkLaunch({ cwd, command: [program = ''], envFile }: Unit): Map<string, string> {
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`the folder ${printable(cwd)} is missing`);
  const variables = envFile ? readEnvFile(envFile) : new Map<string, string>();
  const folders = program.includes('/') ? [''] : (variables.get('PATH') ?? process.env.PATH ?? '').split(delimiter);
  if (folders.some((folder) => which.sync(resolve(cwd, folder, program), { nothrow: true }))) return variables;
  throw new Error('the first word of its command is not a program; give its full path, or set PATH in envFile');
}

/**
 * Starts the unit in its pane, and returns its instance id, unless it has already ended. With `wantsThread`, its client's
 * hook gives it its saved thread.
 */
export async function launch(home: Home, unit: Unit, prompt: Prompt, wantsThread = false): Promise<string | undefined> {
  const { name, agent } = unit;
  const variables = checkLaunch(unit);
  const tell = (key: `MAC_PRESSURE_${(typeof UNIT_VARIABLES)[number]}`, value: string) => variables.set(key, value);
  variables.set('MAC_PRESSURE_HOME', home.root);
  tell('MAC_PRESSURE_HEARTBEAT', unitPath(home, name, 'heartbeat'));
  const files = new Map([['cwd', unit.cwd]]);
  const words = [...unit.command];
  if (agent) {
    const promptPath = unitPath(home, name, 'prompt.txt');
    writeAtomically(promptPath, prompt.whole);
    makePrivateFolder(unitPath(home, name, 'inbox'));
    tell('MAC_PRESSURE_MODE', 'autonomous');
    tell('MAC_PRESSURE_AGENT', name);
    tell('MAC_PRESSURE_PROMPT_FILE', promptPath);
    tell('MAC_PRESSURE_INBOX', agent.inbox);
    if (wantsThread) tell('MAC_PRESSURE_WANTS_THREAD', '1');
    if (agent.promptVia === 'stdin') files.set('stdin', prompt.whole);
    if (agent.promptVia === 'argument' && prompt.argument) words.push(asOperand(prompt.argument));
  }
  for (const [index, word] of words.entries()) files.set(`word.${String(index).padStart(6, '0')}`, word);
  for (const [index, pair] of [...variables].entries()) files.set(`variable.${index}`, pair.join('='));

  const folder = unitPath(home, name, 'launch');
  rmSync(folder, { recursive: true, force: true });
  makePrivateFolder(folder);
  try {
    for (const [file, content] of files) writeFileSync(join(folder, file), content, { mode: 0o600 });
    for (const path of [unitPath(home, name, 'heartbeat'), unit.indirectHeartbeat]) {
      writeAtomically(path, '');
      // The time 0 says that this start has given no heartbeat yet.
      utimesSync(path, 0, 0);
    }
    return await startHeld(home, name, ['/bin/sh', '-c', SCRIPT, 'mac-pressure', name]);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}
