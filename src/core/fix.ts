interface ActionFacts {
  /** `owner`: the agent that started or made the culprit. For a kill, `mayEnd` has the last word. */
  takenBy: 'anyone' | 'owner' | 'person';
  /** It ends a process or removes data. */
  destroys: boolean;
}

export const ACTIONS = {
  kill: { takenBy: 'owner', destroys: true },
  'close-session': { takenBy: 'person', destroys: true },
  'change-setting': { takenBy: 'person', destroys: true },
  'reduce-fanout': { takenBy: 'owner', destroys: false },
  wait: { takenBy: 'anyone', destroys: false },
  'stop-container': { takenBy: 'owner', destroys: true },
  'read-logs': { takenBy: 'anyone', destroys: false },
  'remove-file': { takenBy: 'owner', destroys: true },
  'free-disk': { takenBy: 'person', destroys: true },
  'ask-person': { takenBy: 'person', destroys: true },
} as const satisfies Record<string, ActionFacts>;

export type Action = keyof typeof ACTIONS;
export const ACTION_NAMES = Object.keys(ACTIONS) as Action[];

export interface Fix {
  action: Action;
  /** The step in words, for an agent. */
  text: string;
  /** The same step for the person, where their words differ. */
  personText?: string;
  command?: string;
  /** The action is not `kill`, but `--kill` takes the culprit: from its own agent, or once the person confirms. */
  killWithConsent?: boolean;
}

export const stepForPerson = ({ text, personText = text }: Fix): string => personText;

/** For one line. A command never goes without its words, which may say when not to run it. */
export const stepWithCommand = (fix: Fix): string => [stepForPerson(fix), fix.command].filter(Boolean).join(': ');
