import { EXIT, UserError } from '../../core/errors.ts';

export type KeyPath = readonly PropertyKey[];

/** Bad input at one key of a file that is otherwise well formed. */
export class KeyFault extends UserError {
  readonly path: KeyPath;

  constructor(message: string, path: KeyPath) {
    super(message, EXIT.badInput);
    this.path = path;
  }
}

/** A key that is misspelt or misplaced. */
export class UnknownKey extends KeyFault {
  /** The key of the same mapping that it resembles. */
  readonly meant: string | undefined;

  constructor({ message, path }: KeyFault, meant: string | undefined) {
    super(message, path);
    this.meant = meant;
  }
}
