import { leadingWords } from '../../programs/options.ts';
import type { Program } from '../../programs/program.ts';
import type { Invocation } from '../invocation.ts';
import type { ClientProcesses, ClientProcessKind } from '../processes.ts';

/** The options that may stand before the subcommand, and take the next word as their value. */
const TAKES_VALUE = `-a -c -i -m -p -s -C --config --enable --disable --remote --remote-auth-token-env --env --image
  --model --local-provider --profile --sandbox --cd --add-dir --ask-for-approval`;

const subcommandOf = (words: string[]): string => leadingWords(words, 1, TAKES_VALUE)[0] ?? '';

function classify({ name, args, runtime }: Program): ClientProcessKind {
  // It serves every conversation over a pipe, and runs none of their commands.
  if (name === 'codex-code-mode-host') return { kind: 'mcp' };
  if (args[0]?.startsWith('--codex-run-as-')) return { kind: 'other' };
  if (subcommandOf(args) !== 'app-server') return { kind: 'agent', isOwner: true, isLauncher: runtime !== undefined };
  // Each terminal asks this as it starts, to learn what the installed server can do.
  if (args.at(-1) === '--help') return { kind: 'other' };
  return args.includes('pid-update-loop') ? { kind: 'system' } : { kind: 'host', tool: 'codex', isOwner: true };
}

/**
 * The command comes first: an ephemeral run has no transcript, and a resumed thread keeps the header of the front end
 * that began it. Of that header, `originator` can be inherited from the app that started Codex, and `source` cannot.
 */
function isHeadless({ words }: Invocation, _env: NodeJS.ProcessEnv, transcriptStart: string | undefined): boolean {
  const subcommand = subcommandOf(words);
  if (['exec', 'e', 'mcp-server'].includes(subcommand) || words.includes('--ephemeral')) return true;
  if (['resume', 'fork'].includes(subcommand)) return false;
  // On macOS this word may as well begin a person's prompt.
  if (subcommand === 'review') return !transcriptStart?.includes('"source":"cli"');
  return /"source":"exec"|"originator":"codex_(exec|\w*sdk)/.test(transcriptStart ?? '');
}

export const processes: ClientProcesses = {
  names: /^(codex|@openai\/codex|codex-code-mode-host|codex-(x86_64|aarch64)-[\w-]*)$/,
  paths: /\/codex(-cli)?\/bin\/codex\.js$/,
  aliases: [],
  desktopApp: undefined,
  sandboxInit: /^codex/,
  classify,
  marks: { sessionId: ['CODEX_SESSION_ID', 'CODEX_THREAD_ID'], pid: undefined, flag: undefined },
  commandsAreToldBy: 'marks',
  insideVariables: /^CODEX_(SESSION|THREAD)_ID$/,
  // It reads their output through pipes, and has the kernel signal them when it ends.
  commandsEndWithIt: true,
  exitSignal: undefined,
  conductIn: undefined,
  isHeadless,
};
