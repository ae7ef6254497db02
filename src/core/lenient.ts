// Schemas for outside data in which one bad part must not cost the rest.
import * as z from 'zod/mini';

/** A field that counts as missing when it is of another shape. */
export const lenient = <Schema extends z.ZodMiniType>(schema: Schema): z.ZodMiniCatch<z.ZodMiniOptional<Schema>> =>
  z.catch(z.optional(schema), undefined);

/** A list without its entries of another shape. What is no list reads as an empty one. */
export function soundEntries<Entry>(entry: z.ZodMiniType<Entry>): z.ZodMiniType<Entry[]> {
  const keepSound = (list: unknown[]): Entry[] =>
    list.map((item) => entry.safeParse(item)).flatMap((result) => (result.success ? [result.data] : []));
  return z.pipe(z.catch(z.array(z.unknown()), []), z.transform(keepSound));
}
