#!/usr/bin/node
// Takes memory at a set rate, and keeps using it. It is installed under several names, which give it its kind.
const { parseArgs } = require('node:util');

const MiB = 2 ** 20;
const PAGE_BYTES = 4096;

const option = (fallback) => ({ type: 'string', default: String(fallback) });
const { values } = parseArgs({
  allowPositionals: true,
  options: {
    mib: option(Infinity),
    'mib-per-second': option(Infinity),
    'reread-mib': option(0),
    seconds: option(900),
    // Unlike `seconds`, these do not pass while it is paused or stalled.
    'work-seconds': option(Infinity),
    'step-ms': option(250),
  },
});
const stepMs = Number(values['step-ms']);
const held = [];
let cursor = 0;
let steps = 0;

/** As a garbage collector does, which is what makes swap thrash and not merely fill. */
function reread(mib) {
  for (let n = 0; n < Math.min(mib, held.length); n++) {
    cursor = (cursor + 1) % held.length;
    for (let offset = 0; offset < MiB; offset += PAGE_BYTES) held[cursor][offset] += 1;
  }
}

const startedAtMs = performance.now();
setInterval(() => {
  const seconds = (performance.now() - startedAtMs) / 1000;
  if (seconds > Number(values.seconds)) process.exit();
  const workedSeconds = (++steps * stepMs) / 1000;
  if (workedSeconds > Number(values['work-seconds'])) process.exit();
  // Time lost to a stall is not made up for: a real program slows down with its machine.
  const target = Math.min(Number(values.mib), Number(values['mib-per-second']) * workedSeconds);
  while (held.length < target) held.push(Buffer.allocUnsafeSlow(MiB).fill(1));
  reread((Number(values['reread-mib']) * stepMs) / 1000);
}, stepMs);
