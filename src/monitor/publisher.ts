import { chmodSync, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { ENGINE_TITLES, type Fault, START_COMMAND } from '../core/alert.ts';
import { causeOf } from '../core/errors.ts';
import { KiB, SECOND_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import { labelOf, newsIn, verdictJson } from '../core/verdict.ts';
import { tryReadText } from '../store/files.ts';
import { type Home, makePrivateFolder } from '../store/home.ts';
import { publishLeftovers } from '../store/light/leftovers-file.ts';
import { unknownAfter } from '../store/light/read-verdict.ts';
import { withoutRepeats } from '../store/log-file.ts';
import type { Log } from './log.ts';
import { PublishedFile } from './published-file.ts';
import { UnknownOnDeath } from './unknown-on-death.ts';

/** Every fourth tick, which leaves a late tick room within the promised 10 s. */
const REFRESH_MS = 7000;
const VERDICT_SPARE_BYTES = 256 * KiB;
const LIGHT_SPARE_BYTES = 128;
const KILLED: Fault = { cause: 'the monitor was killed', mend: START_COMMAND };

const toSeconds = (ms: number): number => Math.floor(ms / SECOND_MS);

/** The content of the `light` file, without its line end. */
const lightLineOf = (verdict: Verdict): string =>
  `${labelOf(verdict)} ${toSeconds(verdict.at)} ${toSeconds(verdict.expiresAt)} ${verdict.change ?? 0}`;

/** What moves `change` and is logged. So a fault counts by its cause, less its figures, and not as for agents by its mend. */
const newsOf = (verdict: Verdict): string =>
  JSON.stringify([labelOf(verdict), newsIn(verdict), verdict.fault?.cause.replace(/[\d.]+ ?\w*/g, '')]);

/** What is published as soon as it changes, though an agent is not told again for it. */
function detailOf({ culprits, leftovers, blind, silenced, notices, engine, protect, rulesStamp }: Verdict): string {
  const left = leftovers?.map(({ id, processes, ports }) => [id, processes, ports]);
  return JSON.stringify([
    culprits.map(({ processes }) => processes),
    left,
    blind,
    silenced,
    notices,
    engine,
    protect,
    rulesStamp,
  ]);
}

function logLineOf({ light, off, fault, reasons, culprits, engine }: Verdict): string {
  if (off) return 'OFF until mac-pressure on.';
  const causes = [...reasons.map(({ text }) => text), ...(fault ? [fault.cause] : [])];
  const judge = light === 'UNKNOWN' ? '' : ` (${ENGINE_TITLES[engine]})`;
  const culprit = culprits[0] ? ` Culprit: ${culprits[0].text}` : '';
  return `${light}${judge}${causes.length > 0 ? `: ${causes.join('; ')}` : ''}${culprit}`;
}

/** Writes `verdict.json` and the hook's one-line `light`, on each change and every few seconds, and logs each change. */
export class Publisher {
  private readonly verdictFile: PublishedFile;
  private readonly lightFile: PublishedFile;
  private readonly unknownOnDeath: UnknownOnDeath;
  private readonly logFailure: ReturnType<typeof withoutRepeats>;
  /** Rises with each piece of news. */
  private change: number;
  private news = '';
  private last?: Verdict;
  private written?: { at: number; change: number; detail: string };
  private isClosed = false;

  constructor(
    private readonly home: Home,
    private readonly log: Log,
  ) {
    this.verdictFile = new PublishedFile(home.verdict, home.state, VERDICT_SPARE_BYTES);
    this.lightFile = new PublishedFile(home.light, home.state, LIGHT_SPARE_BYTES);
    this.unknownOnDeath = new UnknownOnDeath(home);
    this.logFailure = withoutRepeats(log);
    this.change = Number(/^\w+ \d+ \d+ (\d{1,15})\n/.exec(tryReadText(home.light) ?? '')?.[1] ?? 0);
  }

  /** Returns the verdict with its `change` and `hostname`. It never throws, and writes nothing after `close`. */
  publish(judged: Verdict): Verdict {
    if (this.isClosed) return judged;
    const news = newsOf(judged);
    if (news !== this.news) {
      this.news = news;
      // At least the time in seconds, so that no number is used again after the home was deleted.
      this.change = Math.max(this.change + 1, toSeconds(judged.at));
      this.log(logLineOf(judged));
    }
    const verdict = { ...judged, change: this.change, hostname: hostname() };
    this.last = verdict;
    try {
      this.writeIfDue(verdict);
      this.logFailure(undefined);
    } catch (error) {
      this.logFailure(`The verdict cannot be written (${causeOf(error)}), so it will go UNKNOWN.`);
    }
    return verdict;
  }

  /** With a fault, the light turns UNKNOWN now and not when it expires. */
  close(fault?: Fault): void {
    if (fault && this.last) this.publish(unknownAfter(this.last, fault, Date.now()));
    this.isClosed = true;
    this.unknownOnDeath.disarm();
  }

  private writeIfDue(verdict: Verdict): void {
    const { home, change, written } = this;
    const { at } = verdict;
    const detail = detailOf(verdict);
    const isThere = existsSync(home.verdict);
    const isSame = written?.change === change && written.detail === detail;
    if (isThere && isSame && at >= written.at && at < written.at + REFRESH_MS) return;

    const ifKilled = { ...unknownAfter(verdict, KILLED, at), change: change + 1, hostname: verdict.hostname };
    this.unknownOnDeath.arm(lightLineOf(ifKilled), JSON.stringify(ifKilled));
    if (!isThere) {
      makePrivateFolder(home.published);
      chmodSync(home.published, 0o755);
    }
    // To remove a file that is not there costs Node as much as to write one.
    if (verdict.leftovers?.length || existsSync(home.leftovers)) publishLeftovers(home, verdict);
    try {
      this.verdictFile.write(`${verdictJson(verdict)}\n`);
    } finally {
      // Even without the verdict: an old GREEN line would keep the hook from looking at all.
      const line = `${lightLineOf(verdict)}\n`;
      // Only its times move on. A reader that gets half of each may find it stale, and then reads the verdict.
      if (isSame && at >= written.at) this.lightFile.overwrite(line);
      else this.lightFile.write(line);
    }
    this.written = { at, change, detail };
  }
}
