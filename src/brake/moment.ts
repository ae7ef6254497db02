// Memory at one look, and the lines below the floor. The floor is the free memory below which it is about to run out.

export interface Moment {
  at: number;
  leftBytes: number;
  floorBytes: number;
  /** The kernel can still swap, so what is left may stand still while a command grows. */
  canSwap?: boolean;
}

/** The upper half of the floor is the reserve, in which a command may show that it was about to level off. */
export const reserveLineOf = ({ floorBytes }: Moment): number => floorBytes / 2;

/** Below this, nothing is waited for. */
export const urgentLineOf = ({ floorBytes }: Moment): number => floorBytes / 4;

/** A smaller fall is a steady machine's jitter. */
export const stepOf = ({ floorBytes }: Moment): number => floorBytes / 32;

/** A hook, or the `--kill` that would bring room back, holds less: its Node takes some 15 MiB, and this is at least 32. */
export const smallBytesOf = ({ floorBytes }: Moment): number => floorBytes / 4;

/** A job that holds less than two floors did not fill the machine, and may well fit in what is left. */
export const isSmallJob = ({ floorBytes }: Moment, bytes: number): boolean => bytes < 2 * floorBytes;
