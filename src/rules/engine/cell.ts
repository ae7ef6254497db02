interface Reader {
  /** A value that it read has changed. */
  isStale: boolean;
}

/** The value of a variable. Anything but a finite number is NaN. */
export class Cell {
  /** Those that have read it since it last changed. */
  private readonly readers: Reader[] = [];

  constructor(private current = Number.NaN) {}

  get value(): number {
    return this.current;
  }

  set value(given: number | null | undefined) {
    const value = Number.isFinite(given) ? (given as number) : Number.NaN;
    if (Object.is(value, this.current)) return;
    this.current = value;
    for (let reader = this.readers.pop(); reader; reader = this.readers.pop()) reader.isStale = true;
  }

  readFor(reader: Reader): number {
    if (!this.readers.includes(reader)) this.readers.push(reader);
    return this.current;
  }
}
