// npm run bench [-- PART...]: measures each target, and exits 1 if one is missed or could not be measured.
import { cpus, release, totalmem } from 'node:os';
import { EXIT, messageOf } from '../../src/core/errors.ts';
import { formatBytes, formatDuration } from '../../src/core/units.ts';
import { isolate, withLab } from './lab/lab.ts';
import { formatRow, type Row } from './lab/row.ts';
import { benchAdmission } from './parts/admission.ts';
import { benchCommands } from './parts/commands.ts';
import { benchHooks } from './parts/hooks.ts';
import { benchLatency } from './parts/latency.ts';
import { benchMac } from './parts/mac.ts';
import { benchMonitor } from './parts/monitor.ts';
import { benchReplay, benchWeek } from './parts/replay.ts';
import { benchScale } from './parts/scale.ts';

const PARTS = {
  hooks: benchHooks,
  commands: benchCommands,
  monitor: benchMonitor,
  latency: benchLatency,
  week: benchWeek,
  replay: benchReplay,
  scale: benchScale,
  mac: benchMac,
  admission: benchAdmission,
};

async function rowsOf(name: string): Promise<Row[]> {
  try {
    return await withLab(PARTS[name]);
  } catch (error) {
    return [{ measure: name, value: `not measured: ${messageOf(error)}`, target: '', met: false }];
  }
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown !== undefined) {
  console.error(`'${unknown}' is no part; use any of ${Object.keys(PARTS).join(', ')}.`);
  process.exit(EXIT.usage);
}

isolate();
const machine = `${cpus().length} cores of ${cpus()[0]?.model}, ${formatBytes(totalmem())}`;
console.log(`${machine}, Linux ${release()}, Node ${process.version}`);
const rows: Row[] = [];
for (const name of names) {
  console.log(`\n${name}`);
  for (const row of await rowsOf(name)) {
    console.log(formatRow(row));
    rows.push(row);
  }
}
const count = (met: boolean): number => rows.filter((row) => row.met === met).length;
console.log(`\n${count(true)} met, ${count(false)} missed, in ${formatDuration(performance.now())}`);
process.exit(count(false) > 0 ? 1 : 0);
