// parse FILE: the least that any replay must do.
import { createReadStream } from 'node:fs';
import { MiB } from '../../../src/model/units.ts';

let rest = '';
for await (const text of createReadStream(process.argv[2], { encoding: 'utf8', highWaterMark: MiB })) {
  const lines = (rest + text).split('\n');
  rest = lines.pop();
  for (const line of lines) JSON.parse(line);
}
