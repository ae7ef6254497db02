// A killed monitor cannot take its light back, so a shell publishes UNKNOWN when it dies. Readers then need no look at
// the monitor's process, which a sandbox or a container would deny them.
import { DeadManSwitch } from '../process/dead-man-switch.ts';
import type { Home } from '../store/home.ts';

// A `change` that is not below ours comes from the next monitor, whose light must stand. With no room for a draft or
// for `mv`, a file is overwritten, since a torn one reads as UNKNOWN too. That runs from an EXIT trap, because a shell
// that cannot fork exits.
const ACTION = `[ -n "$last" ] || exit
replace() { printf '%s\\n' "$2" >"$1.draft" && command -p mv -f "$1.draft" "$1"; }
overwrite() { printf '%s\\n' "$verdict" >"$VERDICT"; printf '%s\\n' "$light" >"$LIGHT"; }
light=\${last%%|*} verdict=\${last#*|}
read -r published <"$LIGHT" && [ "\${published##* }" -lt "\${light##* }" ] || exit
trap overwrite EXIT
replace "$VERDICT" "$verdict" && replace "$LIGHT" "$light" && trap - EXIT`;

/** Never throws: without the shell, the verdict still expires. */
export class UnknownOnDeath {
  private shell?: DeadManSwitch;

  constructor(private readonly home: Home) {}

  /** Sets what is published if this process dies. Each is one line, without its end. */
  arm(lightLine: string, verdictLine: string): void {
    if (!this.shell?.isArmed) this.shell = this.startShell();
    this.shell.send(`${lightLine}|${verdictLine}`);
  }

  /** Ends the shell, which then publishes nothing. */
  disarm(): void {
    this.shell?.disarm();
  }

  private startShell(): DeadManSwitch {
    return new DeadManSwitch({
      name: 'last-word',
      action: ACTION,
      // A session may have started the monitor. With its variables, this shell would be blamed as its leftover.
      env: { VERDICT: this.home.verdict, LIGHT: this.home.light },
      cwd: '/',
      ignoresTerm: true,
      leavesTree: true,
    });
  }
}
