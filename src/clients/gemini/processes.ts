import { isTerminal } from '../../process/facts.ts';
import type { Invocation } from '../invocation.ts';
import type { ClientProcesses } from '../processes.ts';

/** Short flags may be joined, as in `-yp`. */
const PROMPT_FLAG = /^(-[dsy]*p|--prompt)(=|$)/;
const INTERACTIVE_FLAG = /^(-[dsy]*i|--prompt-interactive)(=|$)/;
/** An editor holds the conversation over pipes. */
const EDITOR_FLAG = /^--(experimental-)?acp$/;

/** The signs by which Gemini itself chooses between its terminal interface and a single answer. */
function isHeadless({ words, areWordsExact, streams }: Invocation, env: NodeJS.ProcessEnv): boolean {
  const flag = words.find((word) => [PROMPT_FLAG, INTERACTIVE_FLAG, EDITOR_FLAG].some((one) => one.test(word))) ?? '';
  if (PROMPT_FLAG.test(flag)) return true;
  if (EDITOR_FLAG.test(flag) || (flag && areWordsExact)) return false;
  const [input = '', output = ''] = streams();
  const isPipedTask = !isTerminal(input) && input !== '/dev/null';
  const isOffScreen = !isTerminal(input) || !isTerminal(output) || [env.CI, env.GITHUB_ACTIONS].includes('true');
  return isPipedTask || (isOffScreen && words.length > 0);
}

export const processes: ClientProcesses = {
  names: /^(gemini|@google\/gemini-cli)$/,
  paths: /\/gemini-cli\/(bundle\/gemini|dist\/index)\.js$/,
  aliases: ['gemini-cli'],
  desktopApp: undefined,
  sandboxInit: undefined,
  // The script starts itself again, with a larger heap.
  classify: ({ runtime }) => ({ kind: 'agent', isOwner: true, isLauncher: runtime !== undefined }),
  marks: { sessionId: [], pid: undefined, flag: 'GEMINI_CLI' },
  commandsAreToldBy: 'group',
  insideVariables: /^GEMINI_(CLI|SESSION_ID)$/,
  commandsEndWithIt: false,
  exitSignal: undefined,
  conductIn: undefined,
  isHeadless,
};
