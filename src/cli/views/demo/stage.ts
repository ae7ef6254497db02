import { setTimeout as sleep } from 'node:timers/promises';
import { formatClock, GiB, SECOND_MS } from '../../../core/units.ts';
import type { Verdict } from '../../../core/verdict.ts';
import { clipped, wrapped } from '../fit-text.ts';
import { LiveLines, type Output } from '../live-lines.ts';
import type { Paint } from '../paint.ts';

const GAUGE_WIDTH = 30;
const FRAME_MS = 60;
const READING_MS_PER_WORD = 70;

interface StageOptions {
  paint: Paint;
  width: number;
  /** Moves the gauge, and leaves time to read. */
  isPaced: boolean;
}

/** Where the demo is shown. It alone knows of the terminal and of real time. */
export class Stage {
  private readonly gaugeLine: LiveLines;

  constructor(
    private readonly output: Output,
    private readonly options: StageOptions,
  ) {
    this.gaugeLine = new LiveLines(output);
  }

  async say(text: string): Promise<void> {
    const { paint, width } = this.options;
    const lines = wrapped('', text, width).map((line) => paint('strong', line));
    this.output.write(`\n${lines.join('\n')}\n`);
    await this.letRead(text);
  }

  /** Sets off words that are the product's own. */
  async quote(caption: string, text: string): Promise<void> {
    const { paint, width } = this.options;
    const edge = paint('faint', '  │');
    const lines = text.split('\n').flatMap((line) => wrapped(/^ */.exec(line)?.[0] ?? '', line.trimStart(), width - 4));
    this.output.write(
      `\n${paint('faint', `  ┌ ${caption}`)}\n${lines.map((line) => `${edge} ${line}`.trimEnd()).join('\n')}\n`,
    );
    await this.letRead(text);
  }

  /** A frame that the next one draws over. */
  async moveGauge(verdict: Verdict): Promise<void> {
    if (!this.options.isPaced) return;
    this.gaugeLine.draw([this.gauge(verdict)]);
    await sleep(FRAME_MS);
  }

  leaveGauge(verdict: Verdict): void {
    this.gaugeLine.clear();
    this.output.write(`${this.gauge(verdict)}\n`);
  }

  private gauge({ at, light, room }: Verdict): string {
    const { paint, width } = this.options;
    const { ramBytes = 1, availableBytes = 1 } = room ?? {};
    const used = ramBytes - availableBytes;
    const cells = Math.round((GAUGE_WIDTH * used) / ramBytes);
    const bar = paint(light, '█'.repeat(cells)) + paint('faint', '░'.repeat(GAUGE_WIDTH - cells));
    const figures = `${(used / GiB).toFixed(1).padStart(4)} of ${ramBytes / GiB} GiB`;
    return clipped(`  ${formatClock(at)}  ${paint(light, `● ${light.padEnd(6)}`)}  RAM ${bar} ${figures}`, width - 1);
  }

  private async letRead(text: string): Promise<void> {
    if (this.options.isPaced) await sleep(Math.max(SECOND_MS, text.split(/\s+/).length * READING_MS_PER_WORD));
  }
}
