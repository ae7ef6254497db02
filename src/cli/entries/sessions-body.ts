// Run by sessions.ts, through the compile cache.
import { EXIT, UserError } from '../../core/errors.ts';
import { printSessions } from '../print-sessions.ts';

printSessions({ json: process.argv.includes('--json') }).catch((error: unknown) => {
  const isUsers = error instanceof UserError;
  console.error('mac-pressure:', ...(isUsers ? [error.message] : ['internal fault:', error]));
  process.exitCode = isUsers ? error.exitCode : EXIT.internal;
});
