import type { FileReading } from '../core/snapshot.ts';
import type { WatchedFile } from './observation.ts';
import { Averager, firstSize } from './usage.ts';

/** Follows each file's growth. A file may be old when first listed, so only what it gains after that counts. */
export class FileTracker {
  list: WatchedFile[] = [];
  private readAt?: number;

  scan(at: number, readings: FileReading[]): void {
    const averager = new Averager(at, this.readAt);
    const known = new Map(this.list.map((file) => [file.reading.path, file]));
    this.list = readings.map((reading) => {
      const file = known.get(reading.path) ?? { ...firstSize(reading.bytes, false), reading };
      averager.addSize(file, reading.bytes);
      file.reading = reading;
      return file;
    });
    this.readAt = at;
  }
}
