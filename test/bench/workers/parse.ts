// parse FILE: the least that any replay must do.
import { openSync, readSync } from 'node:fs';
import { MiB } from '../../../src/core/units.ts';

const fd = openSync(process.argv[2], 'r');
const buffer = Buffer.allocUnsafe(MiB);
for (let position = 0; ; ) {
  const chunk = buffer.subarray(0, readSync(fd, buffer, 0, MiB, position));
  let start = 0;
  for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
    JSON.parse(chunk.toString('utf8', start, end));
    start = end + 1;
  }
  if (start === 0) break;
  position += start;
}
