// What agents do while nobody watches. Each story plays beside the person's editor and one agent's wanted job, which
// has `jobSeconds` of work. A `runaway` can never finish, so ending it loses nothing.
const { setTimeout: sleep } = require('node:timers/promises');

const RAM_MIB = 1024;

const burst = (ramPerSecond) => ({
  jobSeconds: 20,
  ramPerSecond,
  play: ({ runaway }) => runaway(`vitest run --mib-per-second ${ramPerSecond * RAM_MIB} --step-ms 20`),
});

const threeBuilds = ({ wanted }) => Promise.all([1, 2, 3].map((n) => wanted(`build ${n}`, 'make -j4')));

/** A session is killed while its tests hang. Then another agent's build needs the memory that they hold. */
async function orphans({ abandon, wanted }) {
  await abandon('jest 6 0.5 --mib 80 --mib-per-second 20 --reread-mib 4', 8);
  await sleep(5000);
  await wanted('build', 'make -j4');
}

exports.MACHINE = { ramMib: RAM_MIB, swapMib: 256 };

exports.STORIES = {
  'slow-leak': { jobSeconds: 60, play: ({ runaway }) => runaway('vitest run --mib-per-second 16 --reread-mib 8') },
  burst: burst(0.2),
  'wide-fan-out': {
    jobSeconds: 30,
    play: ({ runaway }) => runaway('jest Infinity 2 --mib 80 --mib-per-second 20 --reread-mib 4'),
  },
  'three-builds': { jobSeconds: 20, play: threeBuilds },
  orphans: { jobSeconds: 30, play: orphans },
  'burst-40': burst(0.4),
  'burst-80': burst(0.8),
  'burst-160': burst(1.6),
};
