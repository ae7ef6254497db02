import { fstatSync, writeSync } from 'node:fs';
import { codeOf } from '../core/errors.ts';
import { LIGHTS } from '../core/verdict.ts';
import { findHome } from '../store/home.ts';
import { readEffectiveVerdict } from '../store/light/read-verdict.ts';
import { formatVerdict, wantsColour } from './views/verdict.ts';

const STDOUT = 1;

/** Setting up `process.stdout` costs more than the rest of the check, so it is used only when a pipe is full. */
function print(text: string): void {
  const bytes = Buffer.from(`${text}\n`);
  let written = 0;
  try {
    while (written < bytes.length) written += writeSync(STDOUT, bytes, written);
  } catch (error) {
    // A reader that has left does not change the light.
    if (codeOf(error) === 'EAGAIN') process.stdout.on('error', () => {}).write(bytes.subarray(written));
  }
}

/** Prints the light that holds here, and returns its exit code. */
export function printLight({ json, quiet }: { json?: boolean; quiet?: boolean }): number {
  const verdict = readEffectiveVerdict(findHome());
  if (json && !quiet) print(JSON.stringify(verdict));
  else if (!quiet) print(formatVerdict(verdict, { colour: wantsColour(fstatSync(STDOUT).isCharacterDevice()) }));
  return LIGHTS.indexOf(verdict.light);
}
