// The stories of volumes.conf, in the form that stories.ts describes.
const [OK, WARN, CRIT] = ['CLEAR', 'WARNING', 'CRITICAL'];

const stock = (chart, free, total, rates = {}) =>
  Object.fromEntries(Object.entries({ free, total, ...rates }).map(([name, value]) => [`${chart}.${name}`, value]));
const volume = (freeGib, gib, rates) => stock('volume_1', freeGib * 1024, gib * 1024, rates);
const inodes = (free, total, rates) => stock('inodes_1', free, total, rates);

/** Raised below `raise`, and cleared above `clear`. */
const floor = (valuesAt, low, high, raise, clear = raise) =>
  [raise * 1.02, raise * 0.98, clear * 0.98, clear * 1.02].map((amount, n) => [
    valuesAt(amount),
    10,
    n % 3 ? high : low,
  ]);

const spaceLeft =
  (span, free = 100, gib = 500) =>
  (seconds) =>
    volume(free, gib, { [span]: (free * 1024) / seconds });
const inodesLeft = (span) => (seconds) => inodes(500_000, 2 ** 20, { [span]: 500_000 / seconds });
const FLOOD = { last_6s: 100_000 };

export const VOLUME_STORIES = {
  volume_space: [
    floor((free) => volume(free, 4000), OK, WARN, 20, 22),
    floor((free) => volume(free, 400), OK, WARN, 12, 14.4),
    floor((free) => volume(free, 100), OK, WARN, 5, 6),
    floor((free) => volume(free, 1), OK, WARN, 0.1, 0.12),
    floor((free) => volume(free, 400), WARN, CRIT, 2, 2.5),
    floor((free) => volume(free, 1), WARN, CRIT, 0.03, 0.0375),
  ],
  volume_filling: [
    floor(spaceLeft('last_6s'), OK, CRIT, 30),
    floor(spaceLeft('last_20s'), OK, CRIT, 90),
    floor(spaceLeft('last_1m'), OK, WARN, 600, 1200),
    floor(spaceLeft('last_1m'), WARN, CRIT, 300, 450),
    floor(spaceLeft('last_3m'), OK, WARN, 1200, 2400),
    floor(spaceLeft('last_10m'), OK, WARN, 3600, 7200),
    floor(spaceLeft('last_10m'), WARN, CRIT, 1200, 1800),
    floor(spaceLeft('last_1h'), OK, WARN, 14_400, 21_600),
    floor(spaceLeft('last_1m', 2.5, 8), OK, WARN, 200, 400),
    floor((free) => volume(free, 10, FLOOD), OK, WARN, 3.5),
    floor((free) => volume(free, 10, FLOOD), WARN, CRIT, 2),
    floor((gib) => volume(40, gib, FLOOD), CRIT, OK, 64),
    floor((gib) => volume(20, gib, FLOOD), CRIT, WARN, 64),
  ],
  inodes: [
    floor((free) => inodes(free, 30_000_000), OK, WARN, 300_000, 360_000),
    floor((free) => inodes(free, 3000), OK, WARN, 300, 360),
    floor((free) => inodes(free, 30_000_000), WARN, CRIT, 30_000, 37_500),
    floor((free) => inodes(free, 3000), WARN, CRIT, 90, 112.5),
  ],
  inodes_filling: [
    floor(inodesLeft('last_20s'), OK, CRIT, 20),
    floor(inodesLeft('last_1m'), OK, WARN, 120, 240),
    floor(inodesLeft('last_1m'), WARN, CRIT, 45, 67.5),
    floor(inodesLeft('last_3m'), OK, WARN, 450, 900),
    floor(inodesLeft('last_10m'), OK, WARN, 1800, 3600),
    floor(inodesLeft('last_10m'), WARN, CRIT, 600, 900),
    floor(inodesLeft('last_1h'), OK, WARN, 7200, 10_800),
  ],
};
