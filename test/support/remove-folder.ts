import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** A process that is still ending may add a file meanwhile, and `rmSync`'s own retries do not list the folder again. */
export async function removeFolder(folder, triesLeft = 50) {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    if (error.code !== 'ENOTEMPTY' || triesLeft === 0) throw error;
    await sleep(100);
    await removeFolder(folder, triesLeft - 1);
  }
}
