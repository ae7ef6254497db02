import type { Conduct } from '../../core/session.ts';
import { isTerminal } from '../../process/facts.ts';
import { leadingWords } from '../../programs/options.ts';
import type { Program } from '../../programs/program.ts';
import type { Invocation } from '../invocation.ts';
import type { ClientProcesses, ClientProcessKind } from '../processes.ts';

function classify({ args, runtime }: Program): ClientProcessKind {
  const [first = ''] = args;
  if (first === '--ripgrep') return { kind: 'search', tool: 'rg' };
  if (first === '--chrome-native-host') return { kind: 'other' };
  if (first === 'mcp' && leadingWords(args, 3).join(' ') === 'mcp serve') return { kind: 'mcp' };
  // Background sessions are the daemon's, but each has a process of its own. `agents` and `attach` only show them.
  if (/^(daemon|agents|attach|(--)?bg-pty-host)$/.test(first)) return { kind: 'host', tool: 'claude' };
  if (/^(--)?bg-spare$/.test(first)) return { kind: 'agent', isOwner: true, isSpare: true };
  return { kind: 'agent', isOwner: true, isLauncher: runtime === 'shell' };
}

function conductIn(env: NodeJS.ProcessEnv): Conduct | undefined {
  const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entry = '' } = env;
  if (attended === '0') return 'autonomous';
  // A headless run that inherits an app's entry point calls itself attended, so only a terminal's word is taken.
  if (attended) return entry === 'cli' ? 'interactive' : undefined;
  // Old versions only name their entry point: `sdk-cli` with -p, `sdk-ts` or `sdk-py` under a program.
  return /^sdk-|github-action$/.test(entry) ? 'autonomous' : undefined;
}

/** With `--input-format stream-json` an app holds the conversation, and a person may be at that app. */
function isHeadless({ words, streams }: Invocation, env: NodeJS.ProcessEnv): boolean {
  if (words.some((word) => word.startsWith('--input-format'))) return false;
  if (words.some((word) => /^(-c?pc?|--print)$/.test(word))) return true;
  // Old versions set only the second of these and hide their arguments, so pipes alone prove nothing there.
  return Boolean(env.CLAUDE_CODE_SESSION_ATTENDED && env.CLAUDE_CODE_ENTRYPOINT) && !streams().every(isTerminal);
}

export const processes: ClientProcesses = {
  // Its daemon's children have two words in argv[0].
  names: /^(claude( bg-(spare|pty-host))?|@anthropic-ai\/claude-(code|agent-sdk))$/,
  paths: /\/claude\/versions\/\d[^/]*$|\/\.claude\/remote\/[^/]+\/\d[^/]*$|\/claude-code\/cli\.m?js$/,
  aliases: ['claude-code'],
  desktopApp: 'claude-desktop',
  sandboxInit: undefined,
  classify,
  marks: { sessionId: ['CLAUDE_CODE_SESSION_ID'], pid: 'CLAUDE_PID', flag: 'CLAUDECODE' },
  commandsAreToldBy: 'group',
  insideVariables: /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR)|CLAUDE_CODE_(SESSION_|MESSAGING_|ENTRYPOINT).*)$/,
  commandsEndWithIt: false,
  exitSignal: 'SIGINT',
  conductIn,
  isHeadless,
};
