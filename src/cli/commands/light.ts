// The plain check, whose options are defined in check.ts.
import { fstatSync } from 'node:fs';
import { codeOfLight } from '../../core/verdict.ts';
import { findHome } from '../../store/home.ts';
import { withLeftovers } from '../../store/light/leftovers-file.ts';
import { readEffectiveVerdict } from '../../store/light/read-verdict.ts';
import { wantsColour } from '../views/paint.ts';
import { printAtOnce, STDOUT } from '../views/terminal.ts';
import { formatVerdict } from '../views/verdict.ts';

/** Prints the light that holds here, and returns its exit code. */
export function printLight({ json, quiet }: { json?: boolean; quiet?: boolean }): number {
  const home = findHome();
  const verdict = readEffectiveVerdict(home);
  if (!quiet) {
    const colour = !json && wantsColour(fstatSync(STDOUT).isCharacterDevice());
    printAtOnce(json ? JSON.stringify(verdict) : formatVerdict(withLeftovers(home, verdict), { colour }));
  }
  return codeOfLight(verdict.light);
}
