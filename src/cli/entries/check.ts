// The launcher sends a bare check here, past the command-line parser.
import { EXIT } from '../../core/errors.ts';
import { printLight } from '../print-light.ts';

try {
  process.exitCode = printLight({ json: process.argv.includes('--json'), quiet: process.argv.includes('--quiet') });
} catch (error) {
  // Node's own exit code for a crash is 1, which would read as YELLOW.
  console.error('mac-pressure: internal fault:', error);
  process.exitCode = EXIT.internal;
}
