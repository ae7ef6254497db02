// The one place that turns an error into a message and an exit code.
import { codeOf, EXIT, UserError } from '../core/errors.ts';
import { endIfHung } from '../core/hung-calls.ts';

function exitCodeOf(error: unknown): typeof process.exitCode {
  // Whoever read our output has seen enough.
  if (codeOf(error) === 'EPIPE') return process.exitCode;
  // Commander has printed its own help, version or complaint.
  if (`${codeOf(error)}`.startsWith('commander.')) return (error as { exitCode: number }).exitCode && EXIT.usage;
  if (error instanceof UserError) {
    console.error(`mac-pressure: ${error.message}`);
    return error.exitCode;
  }
  console.error('mac-pressure: internal fault:', error);
  return EXIT.internal;
}

/** Runs an entry's work. Left to Node, a crash would exit 1, which reads as YELLOW. */
export async function runMain(main: () => unknown): Promise<void> {
  process.on('uncaughtException', (error) => process.exit(exitCodeOf(error)));
  try {
    await main();
  } catch (error) {
    process.exitCode = exitCodeOf(error);
  }
  endIfHung();
}
