// Every command that `install` registers with the three clients, run through `sh -c` as a client runs it.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN, type Box, type Lab } from '../lab/lab.ts';
import { publishLight } from '../lab/publish.ts';
import { atMost, median, ofMs, type Row } from '../lab/row.ts';
import { type Timed, timeAgainstNode } from '../lab/stopwatch.ts';

const SETTINGS = { claude: '.claude/settings.json', codex: '.codex/hooks.json', gemini: '.gemini/settings.json' };
/** These count a subagent or save a thread, whatever the light, and so share the spawn hooks' target. */
const RECORDS = /--event (SubagentStart|(PreToolUse|BeforeTool) --match spawn|SessionStart --match clear)/;
const CONFIG = 'notify:\n  enabled: false\nrun:\n  budget: 8GiB\n';
const SHELL_TOOLS = { claude: 'Bash', codex: 'Bash', gemini: 'run_shell_command' };
const SPAWN_TOOLS = { claude: 'Agent', codex: 'spawn_agent', gemini: 'invoke_agent' };

const flagOf = (command: string, name: string): string => new RegExp(`--${name} (\\w+)`).exec(command)?.[1] ?? '';
const nameOf = (command: string): string =>
  ['client', 'event', 'match'].flatMap((flag) => flagOf(command, flag) || []).join(' ');

function install({ userHome, env }: Box): string[] {
  const clients = Object.keys(SETTINGS).flatMap((client) => ['--client', client]);
  execFileSync(BIN, ['install', '--no-service', ...clients], { env, stdio: 'pipe' });
  const commands = Object.values(SETTINGS).flatMap((file) => {
    const groups = Object.values(JSON.parse(readFileSync(join(userHome, file), 'utf8')).hooks).flat();
    return groups.flatMap(({ hooks }) => hooks.map(({ command }) => command));
  });
  return [...new Set(commands)];
}

/** Each call is from a session that has heard nothing yet, so a lit hook never takes its short cut. */
function callOf(command: string, { userHome }: Box): Timed {
  const [client, match, id] = [flagOf(command, 'client'), flagOf(command, 'match'), crypto.randomUUID()];
  const payload = {
    session_id: id,
    cwd: userHome,
    hook_event_name: flagOf(command, 'event'),
    source: match === 'clear' ? 'clear' : 'startup',
    tool_name: { shell: SHELL_TOOLS[client], spawn: SPAWN_TOOLS[client] }[match] ?? 'Read',
    tool_input: { command: 'npm test' },
  };
  const variables = `export CLAUDE_CODE_SESSION_ID=${id} GEMINI_SESSION_ID=${id};`;
  return { argv: ['/bin/sh', '-c', `${variables} ${command}`], input: JSON.stringify(payload) };
}

function timeHooks(box: Box, light: 'GREEN' | 'RED', commands: string[]) {
  const prepareRound = (): Timed[] => {
    publishLight(box.home, light);
    return commands.map((command) => callOf(command, box));
  };
  const { nodeMs, timings } = timeAgainstNode(box, prepareRound, 'claude');
  const all = timings.map((timing, n) => ({ ...timing, name: nameOf(commands[n]), ratio: timing.ms / nodeMs }));
  const [slowest] = all.toSorted((a, b) => b.ms - a.ms);
  const typical = median(all.map(({ ratio }) => ratio)).toFixed(2);
  return {
    ratio: slowest.ratio,
    detail: `${slowest.name}, ${ofMs(slowest.ms, nodeMs)}; the median of ${all.length} is ${typical}x`,
    speakers: all.filter(({ output }) => output.includes(light)).length,
  };
}

export async function benchHooks(lab: Lab): Promise<Row[]> {
  const commands = install(lab.box('installed'));
  const recording = commands.filter((command) => RECORDS.test(command));
  const others = commands.filter((command) => !RECORDS.test(command));
  const rows: Row[] = [];
  for (const config of ['', CONFIG]) {
    const measure = (what: string, light: 'GREEN' | 'RED', chosen: string[], limit: number): void => {
      // A home each: once a subagent is on record, the other events have something to record too.
      const box = lab.box(`home-${rows.length}`);
      if (config) writeFileSync(box.home.config, config);
      const { ratio, detail, speakers } = timeHooks(box, light, chosen);
      if (light === 'RED' && speakers === 0) throw new Error('no hook spoke while RED');
      const name = `slowest ${what} on ${light}${config && ', with a config'}, over node -e 0`;
      rows.push(atMost(name, ratio, limit, 'x', detail));
    };
    measure('hook', 'GREEN', others, 0.15);
    measure('spawn hook', 'GREEN', recording, 5);
    measure('hook', 'RED', others, 2.5);
    measure('spawn hook', 'RED', recording, 5);
  }
  return rows;
}
