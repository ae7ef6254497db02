// Errors in a rule file, which name the file and the line.
import { badInput } from '../../core/errors.ts';
import { printable } from '../../core/safe-text.ts';

/** A fault in one value. `atPlace` adds the file and the line. */
export class RuleProblem extends Error {}

export const quoted = (text: string): string => `'${printable(text, 60)}'`;

export function atPlace<T>(place: string | undefined, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof RuleProblem ? badInput(`${place}: ${error.message}`) : error;
  }
}
