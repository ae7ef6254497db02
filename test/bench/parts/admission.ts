// Twelve real jobs of mixed size under a 3 GiB budget: `run`, six agents' hooks, every fixed `-j` that fits, and GNU parallel.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shellWord } from '../../../src/core/safe-text.ts';
import { formatBytes, GiB, MiB } from '../../../src/core/units.ts';
import { readMachineRoom } from '../../../src/probe/machine-room.ts';
import { signalAll } from '../../../src/process/end/signal.ts';
import { hookSettings } from '../../../src/setup/settings/hook-entries.ts';
import { writeAtomically } from '../../../src/store/files.ts';
import { installedPath } from '../../../src/store/installation.ts';
import { BIN } from '../lab/lab.ts';
import { atMost, note, ofMs } from '../lab/row.ts';
import { timeAgainstNode } from '../lab/stopwatch.ts';
import { treeOf } from '../lab/usage.ts';

const BUDGET_BYTES = 3 * GiB;
/** Each job's MiB, and the seconds that it then waits, as a test run waits on I/O. */
const JOBS = [
  [200, 3],
  [1400, 5],
  [100, 2],
  [700, 4],
  [300, 3],
  [1100, 5],
  [150, 4],
  [900, 4],
  [100, 3],
  [500, 2],
  [1300, 5],
  [250, 3],
];
/** A way of running them that passes this is ended, so that the benchmark cannot harm the machine. */
const SAFETY_BYTES = 4 * GiB;
const SAMPLE_MS = 100;
/** The jobs run a copy of Node by this name, which tells them from `run` in the process table. */
const JOB_NAME = 'bench-job';
const AGENTS = 6;
/** The other ways have no load limit, and the load that one leaves behind must not hold the next. */
const LIMITS = 'run: { budget: 3GiB, maxLoadPerCore: 1000 }';

// It fills its memory in steps, so that a scheduler which looks only at free memory sees it late.
const JOB_SOURCE = `
const [mebibytes, seconds] = process.argv.slice(2).map(Number);
const hash = require('node:crypto').createHash('sha1');
const held = [];
(function grow() {
  if (held.length * 50 >= mebibytes) return setTimeout(() => hash.digest() && held.length, seconds * 1000);
  held.push(Buffer.alloc(50 * 2 ** 20, held.length + 1));
  hash.update(held.at(-1).subarray(0, 2 ** 23));
  setTimeout(grow, 20);
})();`;

/** Runs shell text that starts the jobs. The peak is measured from outside, and counts the jobs alone. */
async function measure(script, options) {
  const startedAt = performance.now();
  const shell = spawn('/bin/sh', ['-ec', script], { ...options, stdio: 'ignore' });
  let seconds = 0;
  const exited = once(shell, 'exit').finally(() => {
    seconds = (performance.now() - startedAt) / 1000;
  });
  let peakBytes = 0;
  while (!seconds && peakBytes <= SAFETY_BYTES) {
    const jobs = treeOf([shell.pid]).filter(({ name }) => name === JOB_NAME);
    const heldBytes = jobs.reduce((sum, row) => sum + row.memoryBytes, 0);
    peakBytes = Math.max(peakBytes, heldBytes);
    await sleep(SAMPLE_MS);
  }
  // GNU parallel gives each job its own group.
  if (!seconds) signalAll(treeOf([shell.pid]), 'SIGKILL');
  const [code] = await exited;
  if (code !== 0 && peakBytes <= SAFETY_BYTES) throw new Error(`a job failed under: ${script.slice(0, 200)}`);
  return { seconds, peakBytes, fits: peakBytes <= BUDGET_BYTES };
}

const describe = ({ seconds, peakBytes }) =>
  peakBytes > SAFETY_BYTES
    ? `ended on passing ${formatBytes(SAFETY_BYTES)}`
    : `${seconds.toFixed(1)} s, peak ${formatBytes(peakBytes)}`;

/** The fastest width whose measured peak is within the budget. Widths go up until one is not. */
async function bestFixedWidth(options) {
  const fitting = [];
  for (let width = 2; width <= JOBS.length; width++) {
    const result = await measure(`xargs -L 1 -P ${width} ./${JOB_NAME} job.cjs < jobs`, options);
    if (!result.fits) break;
    fitting.push({ ...result, width });
  }
  return fitting.sort((a, b) => a.seconds - b.seconds)[0];
}

async function withParallel(options) {
  if (spawnSync('parallel', ['--version']).status !== 0) return 'not installed';
  // `--memfree` is a floor, not a budget: this is the floor that leaves the jobs 3 GiB.
  const floor = Math.floor((readMachineRoom().availableBytes - BUDGET_BYTES) / MiB);
  const command = `parallel -j ${JOBS.length} --memfree ${floor}M --retries 9 --colsep ' '`;
  return describe(await measure(`${command} ./${JOB_NAME} job.cjs < jobs`, options));
}

/** Shell text for six stand-in sessions that share the jobs out. Each calls the hooks around a command, as a client does. */
function agentsScript(cwd) {
  const settings = hookSettings('claude', shellWord(installedPath('hooks/mac-pressure-hook')));
  function toolCall(job, index) {
    // `bench` in its name makes the job a heavy command.
    const command = `./${JOB_NAME} job.cjs ${job.join(' ')}`;
    const payload = JSON.stringify({ cwd, tool_name: 'Bash', tool_use_id: `t${index}`, tool_input: { command } });
    const hook = (event) => `echo ${shellWord(payload)} | sh -c ${shellWord(settings[event][0].hooks[0].command)}`;
    return [hook('PreToolUse'), `setsid -w sh -c ${shellWord(command)}`, hook('PostToolUse')].join('\n');
  }
  copyFileSync('/bin/sh', join(cwd, 'claude'));
  const calls = JOBS.map(toolCall);
  return Array.from({ length: AGENTS }, (_, agent) => {
    const marks = 'export CLAUDECODE=1 CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=s$$';
    const own = calls.filter((_, index) => index % AGENTS === agent);
    writeFileSync(join(cwd, `agent-${agent}`), ['set -e', marks, ...own, 'exit'].join('\n'));
    return `./claude agent-${agent}`;
  });
}

const allAtOnce = (lines) =>
  `${lines.map((line) => `${line} & all="$all $!"`).join('\n')}\nfor pid in $all; do wait $pid; done`;

/** In a home of its own, so that the first pass knows no job's size, and the second only what the hooks have learned. */
async function throughHooks(lab, { cwd }) {
  // Protect ends leftovers, so it must see no process but the benchmark's.
  if (process.ppid !== 1) throw new Error('it needs a PID namespace');
  const box = lab.box('hooks');
  await lab.startMonitor(box, 'builtin');
  // The budget stands for the machine, so an unknown job is taken to be half of it. Load must raise no alert.
  const limits = `${LIMITS}\nprotect: { unknownMemory: ${BUDGET_BYTES / 2 / MiB}MiB }`;
  writeFileSync(box.home.config, readFileSync(box.home.config, 'utf8') + limits);
  writeAtomically(join(box.home.rules, 'cpu.conf'), '');
  execFileSync(BIN, ['protect', 'on'], { env: box.env });
  const script = allAtOnce(agentsScript(cwd));
  const options = { cwd, env: box.env };
  return { unknown: await measure(script, options), known: await measure(script, options) };
}

function benchStartUp(box) {
  const { nodeMs, timings } = timeAgainstNode(box, () => [
    { argv: ['/bin/true'] },
    { argv: [BIN, 'run', '--', '/bin/true'] },
  ]);
  const addedMs = timings[1].ms - timings[0].ms;
  return atMost('what an uncontended run adds, over node -e 0', addedMs / nodeMs, 5, 'x', ofMs(addedMs, nodeMs));
}

export async function benchAdmission(lab) {
  if (readMachineRoom().availableBytes < SAFETY_BYTES + GiB) throw new Error('it needs 5 GiB available');
  const box = lab.box('admission');
  const cwd = box.home.root;
  const options = { cwd, env: box.env };
  copyFileSync(process.execPath, join(cwd, JOB_NAME));
  writeFileSync(join(cwd, 'job.cjs'), JOB_SOURCE);
  writeFileSync(join(cwd, 'jobs'), JOBS.map((job) => `${job.join(' ')}\n`).join(''));
  writeFileSync(join(cwd, 'config.yaml'), LIMITS);
  const overhead = benchStartUp(box);

  const runs = JOBS.map((job) => [BIN, 'run', '--', `./${JOB_NAME}`, 'job.cjs', ...job].map(String));
  const lines = runs.map((words) => words.map(shellWord).join(' '));
  // No size is given: one pass, two at a time, lets `run` learn each peak.
  writeFileSync(join(cwd, 'runs'), `${lines.join('\n')}\n`);
  await measure('xargs -L 1 -P 2 env < runs', options);
  const ours = await measure(allAtOnce(lines), options);
  const { unknown, known } = await throughHooks(lab, options);
  const fixed = await bestFixedWidth(options);
  return [
    overhead,
    { measure: '12 jobs through run', value: describe(ours), target: 'at most 3 GiB', met: ours.fits },
    atMost('their time, over the best fixed -j', ours.seconds / fixed.seconds, 1.25, 'x'),
    {
      measure: '12 jobs from six agents, through the hook alone',
      value: describe(known),
      target: 'at most 3 GiB',
      met: known.fits,
    },
    atMost('their time, over the best fixed -j', known.seconds / fixed.seconds, 1.25, 'x'),
    note('the same when no size is known yet', describe(unknown)),
    note(`12 jobs at -j ${fixed.width}, the best that fits`, describe(fixed)),
    note('12 jobs through GNU parallel --memfree', await withParallel(options)),
  ];
}
