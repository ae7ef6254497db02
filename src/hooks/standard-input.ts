// A hook's input without `process.stdin`, since loading Node's streams would be a tenth of a hook's time.
import { read } from 'node:fs';
import { promisify } from 'node:util';
import { KiB } from '../core/units.ts';

/** Node's exit would wait for a read that is under way, which on an input that stays open is for ever. */
const exitAtOnce = (): boolean => process.kill(process.pid, 'SIGKILL');

/** Only for calls from hooks/mac-pressure-hook, which ignores how Node exits. */
export async function* standardInput(): AsyncGenerator<Buffer> {
  for (;;) {
    process.on('exit', exitAtOnce);
    const result = await promisify(read)(0, { buffer: Buffer.allocUnsafe(64 * KiB) }).catch(() => undefined);
    process.off('exit', exitAtOnce);
    // Only a stream can wait on a descriptor that does not block.
    if (!result) return yield* process.stdin;
    if (result.bytesRead === 0) return;
    yield result.buffer.subarray(0, result.bytesRead);
  }
}
