// How a process was started: its executable, its arguments and a few of its variables.

/** The few variables that were asked for. No other is ever taken from a process's environment. */
export type Variables = Record<string, string | undefined>;

export interface WantedVariables {
  names: string[];
  /** Those that tie a process to an agent session, and so must never be mistaken for a word of its arguments. */
  marks: string[];
  /** Those that hold a PID. */
  pids: string[];
}

/** How a process was started. It can hold secrets, so it is dropped as soon as the process is classed. */
export interface Launch {
  /** A path on Linux. A file name, cut to 16 bytes, on macOS. */
  executable: string;
  argv: string[];
  variables: Variables;
  /** A Mac shows no environment for Apple's own programs, or for one that has retitled itself. */
  isHidden?: boolean;
}

export const COMMAND_LINE_LIMIT = 16 * 1024;
export const ARGUMENT_LIMIT = 128;

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** A slice of a string keeps the whole alive. This copy lets the rest of an environment be freed. */
const copyOf = (text: string): string => Buffer.from(text).toString();

/** As long as a path can be on macOS. A longer value from `ps` has run on into other text. */
const PS_VALUE_LIMIT = 1024;

export function pickVariables(environment: string, separator: '\0' | ' ', names: string[]): Variables {
  // ps does not quote, so a value runs up to the next assignment.
  const assignments = environment.split(separator === ' ' ? / (?=[A-Za-z_]\w*=)/ : separator);
  const variables: Variables = {};
  for (const assignment of assignments) {
    const name = assignment.slice(0, Math.max(0, assignment.indexOf('=')));
    const value = names.includes(name) && assignment.slice(name.length + 1);
    if (value && (separator !== ' ' || value.length <= PS_VALUE_LIMIT)) variables[name] ??= copyOf(value);
  }
  return variables;
}

/** The value of the first `NAME=value` of that name. */
export const variableIn = (assignments: string[], name: string): string | undefined =>
  assignments.find((assignment) => assignment.startsWith(`${name}=`))?.slice(name.length + 1);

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

/** These put every signal back to its default as they start. */
export const resetsSignals = (executable: string): boolean => /(^|\/)(node|nodejs|bun|deno)$/.test(executable);
