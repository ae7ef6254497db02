// Writes 30 days of history in the stored format, for tests of the report and for the benchmark.
import { mkdirSync, writeFileSync } from 'node:fs';
import { DAY_MS, MINUTE_MS } from '../../src/core/units.ts';
import { beginEpisode, extendEpisode } from '../../src/history/episode.ts';
import { historyFiles } from '../../src/history/files.ts';
import { emptyTally, TALLY_SPAN_MS, tallyRaised, tallyTime } from '../../src/history/tally.ts';

const ALERTS = ['mac_pressure_ram', 'mac_pressure_swap_in', 'mac_pressure_cpu'];
const LIT_MS = 2 * MINUTE_MS;
const EPISODES_PER_TALLY = 2;

function verdictOf(count, isHarmless) {
  const light = count % 10 === 0 && !isHarmless ? 'RED' : 'YELLOW';
  const reasons = ALERTS.slice(0, 1 + (count % ALERTS.length)).map((alert) => ({ alert, light }));
  const text = `${2 + (count % 20)} vitest workers left by a Claude Code session in shop that has ended: 9.8 GiB`;
  return { light, reasons, culprits: [{ id: `c${count}a`, resource: 'memory', text, fix: { action: 'kill' } }] };
}

function eventsOf(count, at, isHarmless) {
  const session = `s${count % 50}`;
  return [
    { at, type: 'warned', text: 'a session was warned', session, source: 'live' },
    count % 4 === 0 && { at, type: 'heavy-after-warning', text: 'heavy work after a warning', session, source: 'live' },
    count % 10 === 0 && !isHarmless && { at, type: 'kill', text: 'killed 14 vitest workers' },
  ].filter(Boolean);
}

/**
 * A bad month, close to the most that one can hold: the light is lit for 2 minutes, 8 times an hour.
 * If harmless, it is never RED and nothing is killed.
 */
export function writeMonthOfHistory(home, now = Date.now(), { isHarmless = false } = {}) {
  const [tallies, episodes, events] = [[], [], []];
  for (let from = now - 30 * DAY_MS; from < now; from += TALLY_SPAN_MS) {
    const tally = { ...emptyTally(from), to: from + TALLY_SPAN_MS };
    tally.ms.GREEN = TALLY_SPAN_MS - EPISODES_PER_TALLY * LIT_MS;
    for (let n = 0; n < EPISODES_PER_TALLY; n++) {
      const at = from + (n * TALLY_SPAN_MS) / EPISODES_PER_TALLY;
      const verdict = verdictOf(episodes.length, isHarmless);
      const episode = beginEpisode(at, 0);
      extendEpisode(episode, verdict, at + LIT_MS, LIT_MS);
      tallyRaised(tally, verdict, undefined);
      tallyTime(tally, verdict, LIT_MS);
      events.push(...eventsOf(episodes.length, at, isHarmless));
      episodes.push(episode);
    }
    tallies.push(tally);
  }
  const store = historyFiles(home, 'live');
  const write = (path, records) => writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  mkdirSync(home.history, { recursive: true, mode: 0o700 });
  write(store.tallies.path, tallies);
  write(store.episodes.path, episodes);
  write(home.eventLog, events);
}
