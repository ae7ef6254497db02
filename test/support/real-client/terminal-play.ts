// A person's terminal with a real client on PATH, for the hosts that outlive any one run of it.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../../../src/store/files.ts';
import { BIN, sandbox } from '../sandbox.ts';
import { runClient } from './run-client.ts';

const PROJECTS = ['shop', 'blog'];

const HELPERS = `PATH=$(dirname "$1"):$MP:$PATH
await() { for i in $(seq 120); do "$@" && return; sleep 0.5; done; echo "gave up on: $*"; mac-pressure sessions; mac-pressure; exit 1; }
listed() { mac-pressure sessions | grep -qE "$1"; }
pid_of() { mac-pressure sessions | awk -v project="$1" '$3 == project { print $1 }'; }
alive() { grep -qs '^State:.[RS]' "/proc/$1/status"; }
`;

/** What lets each client start in the two projects without a question, and reach the scripted model. */
const SET_UP = {
  claude: (home) => ({
    files: {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        projects: Object.fromEntries(PROJECTS.map((name) => [join(home, name), { hasTrustDialogAccepted: true }])),
      }),
      '.claude/settings.json': JSON.stringify({ permissions: { allow: ['Bash'], defaultMode: 'dontAsk' } }),
    },
    script: 'export ANTHROPIC_AUTH_TOKEN=$ANTHROPIC_API_KEY; unset ANTHROPIC_API_KEY',
  }),
  codex: (home) => ({
    files: {
      '.codex/config.toml': [
        'model_provider = "scripted"\ncheck_for_update_on_startup = false',
        'approval_policy = "never"\nsandbox_mode = "danger-full-access"',
        ...PROJECTS.map((name) => `[projects."${join(home, name)}"]\ntrust_level = "trusted"`),
        '[model_providers]\n',
      ].join('\n'),
    },
    script: `printf '%s\\n' "$@" | sed -n 's/^model_providers\\.//p' >>~/.codex/config.toml`,
  }),
};

/** Runs `script` in `~/shop`, in a PID namespace of its own. All sessions take their turns from the one list of `steps`. */
export async function playTerminal(context, client, script, { steps, box = sandbox() }) {
  const { userHome } = box;
  const setUp = SET_UP[client](userHome);
  const files = { 'play.sh': `${HELPERS}${setUp.script}\n${script}`, 'blog/README': '', ...setUp.files };
  for (const [name, text] of Object.entries(files)) writeAtomically(join(userHome, name), text);
  const through = 'exec unshare -pf --mount-proc --kill-child bash ~/play.sh "$@" 2>&1';
  const options = { client, userHome, cwd: join(userHome, 'shop'), steps, through, env: { MP: dirname(BIN) } };
  return { ...(await runClient(context, options)), read: (name) => readFileSync(join(userHome, name), 'utf8') };
}
