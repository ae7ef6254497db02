// What the stand-in agent does. `seconds` is how long it is watched, unless the OOM killer comes first.
const { setTimeout: sleep } = require('node:timers/promises');

const leak = (agent) => agent.start('import-orders.js', { 'mib-per-second': 4, 'reread-mib': 8 });

/** One more test worker every few seconds, for as long as the agent allows itself more. */
async function fanOut(agent) {
  for (;;) {
    if (agent.running.size < agent.width) agent.start('jest', { mib: 60, 'mib-per-second': 12, 'reread-mib': 4 });
    await sleep(12_000);
  }
}

/** Test runs that take half of the free memory and give it back, then a file larger than RAM, written and read. */
async function bursts(agent) {
  for (let run = 0; run < 2; run++) {
    await Promise.all([1, 2, 3].map(() => agent.start('jest', { mib: 55, 'mib-per-second': 12, seconds: 20 })));
    await sleep(10_000);
  }
  await agent.run('dd if=/dev/zero of=download bs=1M count=700 && cat download >/dev/null');
}

exports.STORIES = {
  leak: { swapMib: 256, seconds: 240, play: leak, fix: 'kill', blame: 'import-orders.js' },
  'fan-out': { swapMib: 256, seconds: 210, play: fanOut, fix: 'reduce-fanout', blame: 'jest' },
  bursts: { swapMib: 256, seconds: 120, play: bursts },
};
