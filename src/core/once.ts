/** Puts off costly work until its result is first asked for, and keeps that result. */
export function once<T>(compute: () => T): () => T {
  let result: [T] | undefined;
  return () => {
    result ??= [compute()];
    return result[0];
  };
}
