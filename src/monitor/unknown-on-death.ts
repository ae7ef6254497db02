// A killed monitor cannot take its light back, so a shell waits on a pipe from it, and publishes UNKNOWN when the pipe
// closes. Readers then need no look at the monitor's process, which a sandbox or a container would deny them.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import type { Home } from '../store/home.ts';

// The outer shell ends at once, so that a kill of the monitor's whole tree misses the inner one. A `change` that is not
// below ours comes from the next monitor, whose light must stand. With no room for a draft or for `mv`, a file is
// overwritten, since a torn one reads as UNKNOWN too. That is a trap, because a shell that cannot fork exits.
const SCRIPT = `trap '' HUP INT QUIT TERM
replace() { printf '%s\\n' "$2" >"$1.draft" && command -p mv -f "$1.draft" "$1"; }
overwrite() { printf '%s\\n' "$verdict" >"$VERDICT"; printf '%s\\n' "$light" >"$LIGHT"; }
{
  while read -r line <&3; do last=$line; done
  [ -n "$last" ] || exit
  light=\${last%%|*} verdict=\${last#*|}
  read -r published <"$LIGHT" && [ "\${published##* }" -lt "\${light##* }" ] || exit
  trap overwrite EXIT
  replace "$VERDICT" "$verdict" && replace "$LIGHT" "$light" && trap - EXIT
} &`;

/** What is published if this process dies. Never throws: without the shell, the verdict still expires. */
export class LastWord {
  private readonly home: Home;
  private pipe: Socket | undefined;

  constructor(home: Home) {
    this.home = home;
  }

  /** Each is one line, without its end. */
  leave(lightLine: string, verdictLine: string): void {
    if (!this.pipe?.writable) this.pipe = this.startShell();
    if (this.pipe?.writableLength === 0) this.pipe.write(`${lightLine}|${verdictLine}\n`);
  }

  /** Ends the shell, which then publishes nothing. */
  withdraw(): void {
    this.pipe?.end('\n');
    this.pipe = undefined;
  }

  private startShell(): Socket | undefined {
    try {
      const shell = spawn('/bin/sh', ['-c', SCRIPT, 'last-word'], {
        cwd: '/',
        // Without the marks of a session that may have started the monitor, it is nobody's leftover.
        env: { VERDICT: this.home.verdict, LIGHT: this.home.light },
        stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
        detached: true,
      });
      shell.on('error', () => {}).unref();
      // Reading is what notices the shell's end.
      return (shell.stdio[3] as Socket)
        .on('error', () => {})
        .resume()
        .unref();
    } catch {
      return undefined;
    }
  }
}
