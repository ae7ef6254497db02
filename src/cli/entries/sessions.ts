// The launcher sends a plain listing here, past the command-line parser.
import { EXIT, UserError } from '../../core/errors.ts';
import { printSessions } from '../print-sessions.ts';

printSessions({ json: process.argv.includes('--json') }).catch((error: unknown) => {
  const isUsers = error instanceof UserError;
  console.error('mac-pressure:', ...(isUsers ? [error.message] : ['internal fault:', error]));
  process.exitCode = isUsers ? error.exitCode : EXIT.internal;
});
