// The one way to keep JSON in the home: an object with a version, checked against a schema, replaced atomically.
import * as z from 'zod/mini';
import { readJson, writeAtomically } from './files.ts';

export interface StateFile<Value> {
  /** `undefined` for a file that is missing, torn, of another version or of another shape. */
  read(path: string): Value | undefined;
  write(path: string, value: Value): void;
  /** For what is not worth a failure on a full or read-only disk. Returns whether it was written. */
  tryWrite(path: string, value: Value): boolean;
}

const VERSION = 1;

/** `schema` describes the file's fields without its `v`. */
export function stateFile<Value extends object>(schema: z.ZodMiniType<Value>): StateFile<Value> {
  const stored = z.looseObject({ v: z.literal(VERSION) });
  const write = (path: string, value: Value): void => writeAtomically(path, JSON.stringify({ v: VERSION, ...value }));
  return {
    read: (path) => schema.safeParse(readJson(path, stored)).data,
    write,
    tryWrite(path, value) {
      try {
        write(path, value);
        return true;
      } catch {
        return false;
      }
    },
  };
}

/** A list in which an entry of another shape costs only itself. What is no list reads as an empty one. */
export function soundEntries<Entry>(entry: z.ZodMiniType<Entry>): z.ZodMiniType<Entry[]> {
  const keepSound = (list: unknown[]): Entry[] =>
    list.map((item) => entry.safeParse(item)).flatMap((result) => (result.success ? [result.data] : []));
  return z.pipe(z.catch(z.array(z.unknown()), []), z.transform(keepSound));
}

/** A field that counts as missing when it is of another shape, and so does not cost the others. */
export const lenient = <Schema extends z.ZodMiniType>(schema: Schema): z.ZodMiniCatch<z.ZodMiniOptional<Schema>> =>
  z.catch(z.optional(schema), undefined);
