// npm run bench:kernel -- [--accel kvm] [--record] [STORY | STORY:ignore | STORY:follow]...
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gzipSync } from 'node:zlib';
import { ACCELERATORS, boot, RAM_MIB } from './boot.mjs';
import { debianKernel } from './debian-kernel.mjs';
import { STORIES } from './guest/stories.cjs';
import { outcomeOf } from './outcome.mjs';
import { buildRootDisk } from './root-disk.mjs';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const CACHE = join(CHECKOUT, '.cache/kernel');
const FIXTURES = join(CHECKOUT, 'test/fixtures/traces');

const RUNS = Object.entries(STORIES).flatMap(([name, story]) =>
  (story.fix ? ['ignore', 'follow'] : ['ignore']).map((conduct) => ({ name, story, conduct })),
);

function runsNamed(word) {
  const runs = RUNS.filter(({ name, conduct }) => word === name || word === `${name}:${conduct}`);
  if (runs.length === 0) throw new Error(`There is no story "${word}". Use ${Object.keys(STORIES).join(', ')}.`);
  return runs;
}

function judge({ story, conduct }, outcome) {
  const { oomSeconds, litLeadSeconds, redLeadSeconds, fixSeconds, watchedSeconds, lastLight } = outcome;
  const culprit = `first culprit ${outcome.isCulpritRight ? 'right' : 'WRONG'}`;
  const end = oomSeconds ? `OOM kill at ${oomSeconds} s` : `no OOM kill in ${watchedSeconds} s`;
  if (!story.fix) return [outcome.stayedGreen && !oomSeconds, `${outcome.stayedGreen ? 'GREEN' : 'LIT'}, ${end}`];
  if (conduct === 'follow') {
    const fix = fixSeconds ? `${story.fix} done ${fixSeconds} s after RED` : 'NO FIX';
    return [outcome.isCulpritRight && fixSeconds && !oomSeconds, `${culprit}, ${fix}, ${end}, then ${lastLight}`];
  }
  const leads = `lit ${litLeadSeconds ?? 0} s and RED ${redLeadSeconds ?? 0} s before it`;
  return [outcome.isCulpritRight && redLeadSeconds > 0, `${end}, ${leads}, ${culprit}`];
}

function record(label, { events, snapshots }) {
  const lines = (items) => items.map((item) => `${JSON.stringify(item)}\n`).join('');
  writeFileSync(join(FIXTURES, `${label}.jsonl.gz`), gzipSync(lines(snapshots), { level: 9 }));
  writeFileSync(join(FIXTURES, `${label}.events.jsonl`), lines(events.filter(({ event }) => event !== 'light')));
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { accel: { type: 'string', default: 'tcg' }, record: { type: 'boolean' } },
});
if (!(flags.accel in ACCELERATORS)) throw new Error('--accel takes tcg or kvm.');
const runs = positionals.length > 0 ? positionals.flatMap(runsNamed) : RUNS;
mkdirSync(CACHE, { recursive: true });
const scratch = mkdtempSync(join(tmpdir(), 'mp-kernel-'));
try {
  const machine = { kernel: debianKernel(CACHE), disk: buildRootDisk(CHECKOUT, scratch), accel: flags.accel };
  console.log(`${basename(machine.kernel)}, ${RAM_MIB} MiB, 1 vCPU (${flags.accel}). Consoles and traces: ${CACHE}`);
  for (const run of runs) {
    const label = `${run.name}-${run.conduct}`;
    const result = await boot({ ...machine, output: join(CACHE, label) }, run.name, run.story, run.conduct);
    const [isMet, text] = judge(run, outcomeOf(result.events, run.story));
    const gapsMs = result.snapshots.slice(1).map(({ at }, n) => at - result.snapshots[n].at);
    const gap = `longest gap between snapshots ${(Math.max(...gapsMs) / 1000).toFixed(1)} s`;
    console.log(`${isMet ? 'met   ' : 'MISSED'} ${run.name}:${run.conduct}: ${text}; ${gap}`);
    if (!isMet) process.exitCode = 1;
    if (flags.record) record(label, result);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
