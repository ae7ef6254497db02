/** Variables that a multiplexer or an editor sets for what runs inside it. */
export const SURROUNDINGS = [
  'TMUX',
  'STY',
  'ZELLIJ_SESSION_NAME',
  'VSCODE_PID',
  'NVIM',
  'INSIDE_EMACS',
  'TERM_PROGRAM',
] as const;

/** The only variables that are ever taken from a process's environment. */
const VARIABLES = [
  'CLAUDE_PID',
  'CLAUDE_CODE_SESSION_ID',
  'CLAUDECODE',
  'CODEX_SESSION_ID',
  'CODEX_THREAD_ID',
  'GEMINI_CLI',
  'CLAUDE_CONFIG_DIR',
  'CLAUDE_CODE_TMPDIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'HOME',
  'TMPDIR',
  'PWD',
  // Bash and zsh put the program that they started here, which shows `nohup`.
  '_',
  ...SURROUNDINGS,
] as const;

export type Variables = Partial<Record<(typeof VARIABLES)[number], string>>;

/** How a process was started. It can hold secrets, so it is dropped as soon as the process is classed. */
export interface Launch {
  /** A path on Linux. A file name, cut to 16 bytes, on macOS. */
  executable: string;
  argv: string[];
  variables: Variables;
  /** A Mac shows no environment for Apple's own programs, or for one that has retitled itself. */
  isHidden?: boolean;
  /** As `nohup` leaves it. Left out where that cannot be told. */
  ignoresHangup?: boolean;
}

export const COMMAND_LINE_LIMIT = 16 * 1024;
export const ARGUMENT_LIMIT = 128;

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** A slice of a string keeps the whole alive. This copy lets the rest of an environment be freed. */
export const detached = (text: string): string => Buffer.from(text).toString();

const NAMES = VARIABLES.join('|');
const ASSIGNMENTS = {
  '\0': new RegExp(`(?:^|\0)(${NAMES})=([^\0]*)`, 'g'),
  // ps does not quote, so a value runs up to the next assignment.
  ' ': new RegExp(`(?:^| )(${NAMES})=(.{0,1024}?)(?= [A-Za-z_]\\w*=|$)`, 'g'),
};

export function pickVariables(environment: string, separator: keyof typeof ASSIGNMENTS): Variables {
  const variables: Variables = {};
  const assignment = ASSIGNMENTS[separator];
  // Not `matchAll`, which copies the pattern for each process.
  for (let found = assignment.exec(environment); found; found = assignment.exec(environment)) {
    if (found[2]) variables[found[1] as keyof Variables] ??= detached(found[2]);
  }
  return variables;
}

/** Where argv[0] ends in a line whose words are joined by spaces. The executable's name shows it. */
function endOfFirstWord(line: string, executable: string): number {
  const endOfWord = (from: number): number => `${line} `.indexOf(' ', from);
  const name = fileName(executable);
  const firstEnd = endOfWord(0);
  if (line[0] !== '/' || fileName(line.slice(0, firstEnd)) === name) return firstEnd;
  const head = line.split(/ [-/]/, 1)[0] as string;
  const start = head.lastIndexOf(`/${name}`);
  return start < 0 ? firstEnd : endOfWord(start + 1 + name.length);
}

/** Continues a path across the spaces of a folder such as `Application Support`. */
const WORD = /\/\S*(?<!\.\w{1,4})(?:(?: [A-Z\d(][^\s/=]*){1,3}\/\S*)+|\S+/g;

/** Arguments from a line that joins them with spaces: what `ps` prints on macOS, or a title that a process chose. */
export function splitTitle(line: string, executable: string): string[] {
  const text = line.slice(0, COMMAND_LINE_LIMIT).trim();
  if (text === '') return [];
  const end = endOfFirstWord(text, executable);
  const words = [text.slice(0, end), ...(text.slice(end).match(WORD) ?? [])];
  // The last word holds the rest, since a shell's line tells what it will do next at its very end.
  const rest = words.splice(ARGUMENT_LIMIT - 1);
  return rest.length > 0 ? [...words, rest.join(' ')] : words;
}
