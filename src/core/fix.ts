// What a culprit's fix can be. To add an action, add its entry to `ACTIONS`, and offer it from a finder in verdict/.
import * as z from 'zod/mini';

interface Words {
  /** For an agent. */
  text: string;
  /** For the person. `undefined` where the agent's words suit them too. */
  personText: string | undefined;
}

interface ActionTraits {
  /** The usual words. A finder that knows more gives its own. */
  words: Words;
  /** In place of usual words that name `mac-pressure run`, for an agent whose client would deny that. */
  textWithoutRun?: string;
  /** `owner` is the agent that started or made the culprit. A kill follows signals/who-may-end-what.ts. */
  takenBy: 'anyone' | 'owner' | 'person';
  /** It ends a process or removes data. */
  destroys: boolean;
  /** When its command is `mac-pressure --kill`. */
  usesKill: 'always' | 'with-consent' | 'never';
  /** When the person is notified of a YELLOW: maybe only after any agent, or its living owner, has had time to act. */
  notifies: 'at-once' | 'after-agents' | 'after-owner' | 'never';
  /** An agent in a container can take it for a culprit of the outer machine, since it needs no PID or path. */
  worksFromContainer: boolean;
}

const askingThePerson = (step: string): Words => ({ text: `ask the person to ${step}`, personText: step });

const FEWER_AT_ONCE = 'stop some of its subagents or workers, and run heavy steps one at a time';

const ACTIONS = {
  kill: {
    words: { text: 'end it with the verified kill', personText: undefined },
    takenBy: 'owner',
    destroys: true,
    usesKill: 'always',
    notifies: 'after-agents',
    worksFromContainer: false,
  },
  'close-session': {
    words: { text: 'the person closes those that can wait', personText: 'close those that can wait' },
    takenBy: 'person',
    destroys: true,
    usesKill: 'never',
    notifies: 'at-once',
    worksFromContainer: false,
  },
  'change-setting': {
    words: {
      text: 'switch that MCP server off once it runs no wanted job, or configure it only for the projects that need it',
      personText: undefined,
    },
    takenBy: 'person',
    destroys: true,
    usesKill: 'never',
    notifies: 'at-once',
    worksFromContainer: false,
  },
  'reduce-fanout': {
    words: {
      text: `${FEWER_AT_ONCE} through mac-pressure run`,
      personText: 'tell that session to run fewer subagents or workers at once',
    },
    textWithoutRun: FEWER_AT_ONCE,
    takenBy: 'owner',
    destroys: false,
    usesKill: 'never',
    notifies: 'never',
    worksFromContainer: true,
  },
  wait: {
    words: { text: 'let it finish, and start nothing heavy', personText: undefined },
    takenBy: 'anyone',
    destroys: false,
    usesKill: 'never',
    notifies: 'never',
    worksFromContainer: true,
  },
  'stop-container': {
    words: {
      text: 'stop it if you made it and nothing needs it or what is in its memory; else ask the person',
      personText: 'stop it if nothing needs it or what is in its memory',
    },
    takenBy: 'owner',
    destroys: true,
    usesKill: 'never',
    notifies: 'at-once',
    worksFromContainer: false,
  },
  'read-logs': {
    words: { text: 'read its logs, and mend it if you made it', personText: 'read its logs, and mend it' },
    takenBy: 'anyone',
    destroys: false,
    usesKill: 'never',
    notifies: 'at-once',
    worksFromContainer: false,
  },
  'remove-file': {
    words: {
      text: 'if it is yours, save any results in it once its writer has stopped, then empty it; else ask the person',
      personText: 'save any results in it once its writer has stopped, then empty it',
    },
    takenBy: 'owner',
    destroys: true,
    usesKill: 'never',
    notifies: 'after-owner',
    worksFromContainer: false,
  },
  'free-disk': {
    // Nothing shows that a folder is unused or holds no only copy, whatever it is called. So no command deletes one.
    words: {
      text: 'delete only what you made, nothing uses and you can make again; ask the person about the rest',
      personText: 'delete only what nothing uses and can be made again, checking for unsaved work',
    },
    takenBy: 'owner',
    destroys: true,
    usesKill: 'never',
    notifies: 'at-once',
    worksFromContainer: false,
  },
  'ask-person': {
    words: askingThePerson('stop it if it is not needed'),
    takenBy: 'person',
    destroys: true,
    usesKill: 'with-consent',
    notifies: 'at-once',
    worksFromContainer: false,
  },
} satisfies Record<string, ActionTraits>;

export type Action = keyof typeof ACTIONS;
export const ACTION_NAMES = Object.keys(ACTIONS) as Action[];

export const fixSchema = z.object({
  action: z.enum(ACTION_NAMES),
  /** The step in words, for an agent. */
  text: z.string(),
  /** The same step for the person, where their words differ. */
  personText: z.optional(z.string()),
  command: z.optional(z.string()),
  /** The action is not `kill`, but `--kill` takes the culprit: from its own agent, or once the person confirms. */
  killWithConsent: z.optional(z.boolean()),
});

export type Fix = z.output<typeof fixSchema>;

export const makeFix = (action: Action, command?: string): Fix => ({
  action,
  ...ACTIONS[action].words,
  ...(command && { command }),
});

export const askPerson = (step: string): Fix => ({ action: 'ask-person', ...askingThePerson(step) });

/** The monitor may be of a newer release, as outside a container. An action unknown here is left to the person. */
export const traitsOf = ({ action }: Pick<Fix, 'action'>): ActionTraits => ACTIONS[action] ?? ACTIONS['ask-person'];

export const isKill = (fix: Fix): boolean => traitsOf(fix).usesKill === 'always';

const KILL_PREFIX = 'mac-pressure --kill ';

export const killCommand = (targets: string): string => KILL_PREFIX + targets;

/** What the fix's command kills. `undefined` when it is another command. */
export const killTargetsOf = ({ command }: Fix): string | undefined =>
  command?.startsWith(KILL_PREFIX) ? command.slice(KILL_PREFIX.length) : undefined;

/** For an agent that may not use `mac-pressure run`. A finder's own words do not name it. */
export function stepWithoutRun(fix: Fix): string {
  const { words, textWithoutRun = fix.text } = traitsOf(fix);
  return fix.text === words.text ? textWithoutRun : fix.text;
}

export const stepForPerson = ({ text, personText = text }: Fix): string => personText;

/** Ours check again when they run. Any other command that destroys is never shown without its words. */
export const commandStandsAlone = (fix: Fix): boolean =>
  !!fix.command && (fix.command.startsWith('mac-pressure ') || !traitsOf(fix).destroys);

/** For one line. A command never goes without its words, which may say when not to run it. */
export const stepWithCommand = (fix: Fix): string => [stepForPerson(fix), fix.command].filter(Boolean).join(': ');
