import { chmodSync, existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { KiB, SECOND_MS } from '../core/units.ts';
import type { Verdict } from '../core/verdict.ts';
import { tryReadText } from '../store/files.ts';
import { type Home, makePrivateFolder } from '../store/home.ts';
import { SturdyFile } from './full-disk-file.ts';

/** Every fourth tick, which leaves a late tick room within the promised 10 s. */
const REFRESH_MS = 7000;
const VERDICT_SPARE_BYTES = 256 * KiB;
const LIGHT_SPARE_BYTES = 128;

const toSeconds = (ms: number): number => Math.floor(ms / SECOND_MS);

/** The content of the `light` file, without its line end. */
export const lightLineOf = ({ light, off, at, expiresAt, change = 0 }: Verdict): string =>
  `${off ? 'OFF' : light} ${toSeconds(at)} ${toSeconds(expiresAt)} ${change}`;

/** What an agent must hear about again. Readings move at every tick, so figures and order are left out. */
function gistOf({ light, off, reasons, culprits, fault }: Verdict): string {
  return JSON.stringify([
    light,
    off,
    reasons.map((reason) => `${reason.alert} ${reason.light} ${Boolean(reason.recovering)}`).sort(),
    culprits.map(({ id, fix }) => `${id} ${fix.action}`).sort(),
    fault?.cause.replace(/[\d.]+ ?\w*/g, ''),
  ]);
}

/** What is published at once, though it is no news to an agent. */
function detailOf({ culprits, blind, silenced, notices, engine }: Verdict): string {
  return JSON.stringify([culprits.map(({ processes }) => processes), blind, silenced, notices, engine]);
}

/** Writes `verdict.json` and the hook's one-line `light`, on each change and every few seconds. */
export class Publisher {
  private readonly home: Home;
  private readonly verdictFile: SturdyFile;
  private readonly lightFile: SturdyFile;
  private change: number;
  private gist = '';
  private written?: { at: number; change: number; detail: string };

  constructor(home: Home) {
    this.home = home;
    this.verdictFile = new SturdyFile(home.verdict, home.state, VERDICT_SPARE_BYTES);
    this.lightFile = new SturdyFile(home.light, home.state, LIGHT_SPARE_BYTES);
    this.change = Number(/^\w+ \d+ \d+ (\d{1,15})\n/.exec(tryReadText(home.light) ?? '')?.[1] ?? 0);
  }

  /** Adds the fields that are the publisher's. */
  stamp(verdict: Verdict): Verdict {
    const gist = gistOf(verdict);
    // Following the clock keeps a number from coming back after the home was deleted.
    if (gist !== this.gist) this.change = Math.max(this.change + 1, toSeconds(verdict.at));
    this.gist = gist;
    return Object.assign({}, verdict, { change: this.change, hostname: hostname() });
  }

  /** Takes a stamped verdict. Throws when it is due and cannot be written. */
  publish(verdict: Verdict, beforeWriting?: () => void): void {
    const { at, change = 0 } = verdict;
    const detail = detailOf(verdict);
    const isThere = existsSync(this.home.verdict);
    if (isThere && this.isCurrent(at, change, detail)) return;
    beforeWriting?.();
    if (!isThere) this.makeFolder();
    try {
      this.verdictFile.write(`${JSON.stringify(verdict)}\n`);
    } finally {
      // Even without the verdict: an old GREEN line would keep the hook from looking at all.
      this.lightFile.write(`${lightLineOf(verdict)}\n`);
    }
    this.written = { at, change, detail };
  }

  private isCurrent(at: number, change: number, detail: string): boolean {
    const { written } = this;
    return written?.change === change && written.detail === detail && at >= written.at && at < written.at + REFRESH_MS;
  }

  private makeFolder(): void {
    makePrivateFolder(this.home.published);
    chmodSync(this.home.published, 0o755);
  }
}
