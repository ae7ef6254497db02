/** None of these reads as a light, which is 0 to 3. */
export const EXIT = { usage: 64, badInput: 65, internal: 70, notAdmitted: 75, refused: 77 } as const;

/** A failure that the user can mend: the CLI prints its message, without a stack, and exits with its code. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly exitCode: number,
  ) {
    super(message);
  }
}

export const usageError = (message: string): UserError => new UserError(message, EXIT.usage);
/** Name the file, the place and the cause. */
export const badInput = (message: string): UserError => new UserError(message, EXIT.badInput);
export const refusal = (message: string): UserError => new UserError(message, EXIT.refused);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as { code?: string } | null | undefined)?.code;
}

export const isDiskFull = (error: unknown): boolean => ['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '');

/** The system's code, or else the message. */
export const causeOf = (error: unknown): string => codeOf(error) ?? messageOf(error);

/** For a step that may fail without harm, such as a write to a full disk. Returns the error's code if it did. */
export function attempt(step: () => unknown): string | undefined {
  try {
    step();
    return undefined;
  } catch (error) {
    return codeOf(error) ?? 'failed';
  }
}

export const succeeds = (step: () => unknown): boolean => attempt(step) === undefined;

/** For a reading that may fail without harm, such as one that a sandbox forbids. `undefined` if it did. */
export function tryLook<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
