import { createLogUpdate } from 'log-update';
import { type Size, sizeOf } from './terminal.ts';

export type Output = { write(text: string): unknown; isTTY?: boolean } & Partial<Size>;

/** Lines at the foot of a terminal's output, which each `draw` replaces. Clear them before printing anything else. */
export class LiveLines {
  private readonly screen: Output;
  private readonly update: ReturnType<typeof createLogUpdate>;
  private count = 0;

  constructor(private readonly output: Output) {
    // Some terminals report a size of 0, which log-update would believe. So it gets a stream with `sizeOf`'s answer.
    this.screen = { write: (text) => output.write(text), isTTY: output.isTTY };
    this.update = createLogUpdate(this.screen as NodeJS.WriteStream, { showCursor: true });
  }

  draw(lines: string[]): void {
    Object.assign(this.screen, sizeOf(this.output));
    // log-update 7 overwrites only the lines that differ, and does not move those below a new or removed one.
    if (lines.length !== this.count) this.clear();
    this.update(lines.join('\n'));
    this.count = lines.length;
  }

  clear(): void {
    this.update.clear();
  }
}
