// A YAML file that has been parsed, and the faults that can be found at its keys.
import { EXIT, UserError } from '../../core/errors.ts';

export type KeyPath = readonly PropertyKey[];
export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export interface YamlDocument {
  /** Mappings, lists, `null` and text: only the schema knows whether `1.10` is a number. */
  value: unknown;
  /** Where `value` is not what was typed. */
  flaws: KeyFault[];
  /** Bad input that names the file, the line and the key. `named` is as much of the path as may be shown. */
  errorAt(path: KeyPath, cause: string, named?: KeyPath): KeyFault;
}

/** Bad input at one key of a file that is otherwise well formed. */
export class KeyFault extends UserError {
  constructor(
    message: string,
    readonly path: KeyPath,
  ) {
    super(message, EXIT.badInput);
  }
}

/** A key that is misspelt or misplaced. `meant` is the key of the same mapping that it resembles. */
export class UnknownKey extends KeyFault {
  constructor(
    { message, path }: KeyFault,
    readonly meant?: string,
  ) {
    super(message, path);
  }
}
