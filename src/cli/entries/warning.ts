// The entry of dist/warning.cjs: a hook that can only warn. Without the config's libraries it starts in half the time.
// Only hooks/mac-pressure-hook calls it, with the values of the flags that it has read, and ignores how it exits.
import { read } from 'node:fs';
import { promisify } from 'node:util';
import { KiB } from '../../core/units.ts';
import { runHook } from '../../hooks/answer.ts';

/** Node's exit would wait for a read that is under way, which on an input that stays open is for ever. */
const exitAtOnce = (): boolean => process.kill(process.pid, 'SIGKILL');

/** Not `process.stdin`, since loading Node's streams would be a tenth of this hook's time. */
async function* standardInput(): AsyncGenerator<Buffer> {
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

const [client, event, match, caller, seen] = process.argv.slice(2).map((word) => word || undefined);

void runHook({ client, event, match, caller, seen }, standardInput(), async () => []);
