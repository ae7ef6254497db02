// npm run bench:kernel -- [--accel kvm] [--record] [--reuse] [warnings | guards | STORY | WAY | STORY:WAY]...
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { ACCELERATORS, boot, parseConsole } from './boot.mjs';
import { debianEarlyoom, debianKernel } from './debian.mjs';
import { GUARD_RUNS, showGuards } from './guards.mjs';
import { buildRootDisk } from './root-disk.mjs';
import { showWarnings, WARNING_RUNS } from './warnings.mjs';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const CACHE = join(CHECKOUT, '.cache/kernel');
const PARTS = { warnings: WARNING_RUNS, guards: GUARD_RUNS };
const RUNS = Object.values(PARTS).flat();

function runsNamed(word) {
  if (Object.hasOwn(PARTS, word)) return PARTS[word];
  const runs = RUNS.filter(({ name, way }) => [name, way, `${name}:${way}`].includes(word));
  const known = new Set([...Object.keys(PARTS), ...RUNS.map(({ name }) => name)]);
  if (runs.length === 0) throw new Error(`There is no story "${word}". Use ${[...known].join(', ')}.`);
  return runs;
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { accel: { type: 'string', default: 'tcg' }, record: { type: 'boolean' }, reuse: { type: 'boolean' } },
});
if (!(flags.accel in ACCELERATORS)) throw new Error('--accel takes tcg or kvm.');
const chosen = positionals.length > 0 ? positionals.flatMap(runsNamed) : RUNS;
const chosenOf = (runs) => runs.filter((run) => chosen.includes(run));
mkdirSync(CACHE, { recursive: true });
const kernel = debianKernel(CACHE);
const scratch = mkdtempSync(join(tmpdir(), 'mp-kernel-'));
let disk;

/** Boots a guest, unless `--reuse` finds what an earlier one left. */
async function play({ name, way }, size, settings) {
  const [log, trace] = ['log', 'trace.gz'].map((ending) => join(CACHE, `${name}-${way}.${ending}`));
  if (!(flags.reuse && existsSync(trace) && statSync(trace).size > 0)) {
    disk ??= buildRootDisk(CHECKOUT, scratch, debianEarlyoom(CACHE));
    await boot({ kernel, disk, accel: flags.accel }, size, { story: name, ...settings }, { log, trace });
  }
  const text = readFileSync(log, 'utf8');
  const events = parseConsole(text);
  if (!events.some(({ event }) => event === 'ended')) throw new Error(`The story did not end. See ${log}.`);
  return { text, events, trace: gunzipSync(readFileSync(trace)).toString().trim().split('\n') };
}

try {
  console.log(`${basename(kernel)}, 1 vCPU (${flags.accel}). Consoles and traces: ${CACHE}`);
  const areWarningsMet = await showWarnings(chosenOf(WARNING_RUNS), play, flags.record);
  const areGuardsMet = await showGuards(chosenOf(GUARD_RUNS), play);
  if (!areWarningsMet || !areGuardsMet) process.exitCode = 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
