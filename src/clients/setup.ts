/** What `doctor` found out about one thing. */
export interface Diagnosis {
  /** `warn`: the light works, but something is missing. `fail`: it does not work, or does not reach the agents. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  /** A command or a step. Always there unless `ok`. */
  mend?: string;
}

/** Tells our hook commands from the user's. */
export type IsOurs = (command: string) => boolean;

/** Starts the client's program, writes these messages to it as lines of JSON, and gives those that it prints. */
export type Converse = (args: string[], messages: object[]) => AsyncIterable<unknown>;

/** Our `hooks/` folder, installed through the client's own plugin system in place of entries in its settings. */
export interface Plugin {
  isEnabled(settings: unknown): boolean;
  /** The client's copy of it, given the client's folder. */
  findCopy(folder: string): string | undefined;
  /** Tells the plugin's hooks where that copy is. */
  rootVariable: string;
  installCommand: string;
  uninstallCommand: string;
}

export interface StatusLine {
  /** The top-level setting, an object with a `command`. */
  key: string;
  settingFor(command: string): object;
}

/** For a client that runs a hook only once the person has approved it. */
interface Trust {
  /** What the person has to do. */
  step: string;
  check(converse: Converse, isOurs: IsOurs): Promise<Diagnosis>;
}

/** What `install`, `uninstall` and `doctor` need to know of a client. */
export interface ClientSetup {
  /** The JSON file in the client's folder that holds hooks. */
  settingsFile: string;
  /** A client that cannot read one of these runs no hook from a file that has it. */
  readsComments: boolean;
  readsByteOrderMark: boolean;
  /** The setting that keeps the client from running our hooks, if there is one, in words that follow "remove". */
  findDisablingSetting(settings: unknown, isOurs: IsOurs): string | undefined;
  plugin: Plugin | undefined;
  statusLine: StatusLine | undefined;
  trust: Trust | undefined;
}
