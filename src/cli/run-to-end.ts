import { dieOf } from '../admission/job/own-signals.ts';
import { type RunRequest, runCommand } from '../admission/run/run-command.ts';
import { say } from '../admission/run/streams.ts';
import type { Home } from '../host/home.ts';
import type { Config } from '../model/config/schema.ts';
import { EXIT } from '../model/errors.ts';
import { printable } from '../model/safe-text.ts';

/** As a shell reports them. An emergency stop reads like the kernel's own kill for memory. */
const EXIT_CODES = { cannotStart: 126, notFound: 127, stopped: 137 };

/** Runs the command, and makes this process end as the command did. */
export async function runToEnd(home: Home, policy: Config['run'], request: RunRequest): Promise<void> {
  const result = await runCommand(home, policy, request);
  if ('notAdmitted' in result) {
    say(`${result.notAdmitted}. The command did not run. Run mac-pressure to see what would make room.`);
    process.exitCode = EXIT.notAdmitted;
  } else if (result.startError) {
    const isMissing = result.startError === 'ENOENT';
    say(
      `${printable(request.argv[0] as string)}: ${isMissing ? 'command not found' : `cannot be run (${result.startError})`}`,
    );
    process.exitCode = isMissing ? EXIT_CODES.notFound : EXIT_CODES.cannotStart;
  } else if (result.wasStopped) {
    process.exitCode = EXIT_CODES.stopped;
  } else if (result.signal) {
    dieOf(result.signal);
  } else {
    process.exitCode = result.code;
  }
}
