// What `install` did outside our home, so that `uninstall` can undo it from a shell with another environment.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Home } from '../store/home.ts';
import { stateFile } from '../store/state-file.ts';
import { removeIfEmpty } from './user-files.ts';

export interface Receipt<Value> {
  read(home: Home): Value | undefined;
  write(home: Home, value: Value): void;
  remove(home: Home): void;
}

export function receiptOf<Value>(name: string, schema: z.ZodMiniType<Value>): Receipt<Value> {
  const file = stateFile(z.object({ receipt: schema }));
  const pathIn = (home: Home): string => join(home.receipts, `${name}.json`);
  return {
    read: (home) => file.read(pathIn(home))?.receipt,
    write: (home, receipt) => file.write(pathIn(home), { receipt }),
    remove(home) {
      rmSync(pathIn(home), { force: true });
      removeIfEmpty(home.receipts);
    },
  };
}
