// The one way to keep JSON in the home: an object with a version, checked against a schema, replaced atomically.
import * as z from 'zod/mini';
import { succeeds } from '../core/errors.ts';
import { readJson, writeAtomically } from './files.ts';

interface StateFile<Value> {
  /** `undefined` for a file that is missing, torn, of another version or of another shape. */
  read(path: string): Value | undefined;
  write(path: string, value: Value): void;
  /** For what is not worth a failure on a full or read-only disk. Returns whether it was written. */
  tryWrite(path: string, value: Value): boolean;
}

const VERSION = 1;
const versioned = z.looseObject({ v: z.literal(VERSION) });

/** `schema` describes the file's fields without its `v`. */
export function stateFile<Value extends object>(schema: z.ZodMiniType<Value>): StateFile<Value> {
  const write = (path: string, value: Value): void => writeAtomically(path, JSON.stringify({ v: VERSION, ...value }));
  return {
    read: (path) => schema.safeParse(readJson(path, versioned)).data,
    write,
    tryWrite: (path, value) => succeeds(() => write(path, value)),
  };
}
