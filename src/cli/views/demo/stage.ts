import { setTimeout as sleep } from 'node:timers/promises';
import { formatClock, GiB, SECOND_MS } from '../../../core/units.ts';
import type { Verdict } from '../../../core/verdict.ts';
import { clipped, wrapped } from '../fit-text.ts';
import type { Paint } from '../paint.ts';

const GAUGE_WIDTH = 30;
const FRAME_MS = 60;
const READING_MS_PER_WORD = 70;

export interface StageOptions {
  write: (text: string) => void;
  paint: Paint;
  width: number;
  /** Moves the gauge, and leaves time to read. */
  isPaced: boolean;
}

/** Where the demo is shown. It alone knows of the terminal and of real time. */
export class Stage {
  readonly #options: StageOptions;

  constructor(options: StageOptions) {
    this.#options = options;
  }

  async say(text: string): Promise<void> {
    const { write, paint, width } = this.#options;
    const lines = wrapped('', text, width).map((line) => paint('strong', line));
    write(`\n${lines.join('\n')}\n`);
    await this.#letRead(text);
  }

  /** Sets off words that are the product's own. */
  async quote(caption: string, text: string): Promise<void> {
    const { write, paint, width } = this.#options;
    const edge = paint('faint', '  │');
    const lines = text.split('\n').flatMap((line) => wrapped(/^ */.exec(line)?.[0] ?? '', line.trimStart(), width - 4));
    write(`\n${paint('faint', `  ┌ ${caption}`)}\n${lines.map((line) => `${edge} ${line}`.trimEnd()).join('\n')}\n`);
    await this.#letRead(text);
  }

  /** A frame that the next one draws over. */
  async moveGauge(verdict: Verdict): Promise<void> {
    if (!this.#options.isPaced) return;
    this.#options.write(`${this.#gauge(verdict)}\x1b[K\r`);
    await sleep(FRAME_MS);
  }

  leaveGauge(verdict: Verdict): void {
    this.#options.write(`${this.#gauge(verdict)}${this.#options.isPaced ? '\x1b[K' : ''}\n`);
  }

  #gauge({ at, light, room }: Verdict): string {
    const { paint, width } = this.#options;
    const { ramBytes = 1, availableBytes = 1 } = room ?? {};
    const used = ramBytes - availableBytes;
    const cells = Math.round((GAUGE_WIDTH * used) / ramBytes);
    const bar = paint(light, '█'.repeat(cells)) + paint('faint', '░'.repeat(GAUGE_WIDTH - cells));
    const figures = `${(used / GiB).toFixed(1).padStart(4)} of ${ramBytes / GiB} GiB`;
    return clipped(`  ${formatClock(at)}  ${paint(light, `● ${light.padEnd(6)}`)}  RAM ${bar} ${figures}`, width - 1);
  }

  async #letRead(text: string): Promise<void> {
    if (this.#options.isPaced) await sleep(Math.max(SECOND_MS, text.split(/\s+/).length * READING_MS_PER_WORD));
  }
}
