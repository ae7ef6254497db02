// Colours. yoctocolors does not fit: it decides for itself from TERM and CI, and cannot be overruled. A status line
// must be coloured even when its client passes no TERM.
import type { Light } from '../../core/verdict.ts';

export type Style = Light | 'strong' | 'faint';
export type Paint = (style: Style, text: string) => string;

const [BOLD, DIM] = [1, 2];
const COLOURS: Record<Light, number> = { GREEN: 32, YELLOW: 33, RED: 31, UNKNOWN: 35 };

const withCodes = (codes: number[], text: string): string => `\x1b[${codes.join(';')}m${text}\x1b[0m`;

function codesOf(style: Style): number[] {
  if (style === 'strong') return [BOLD];
  return style === 'faint' ? [DIM] : [BOLD, COLOURS[style]];
}

export function wantsColour(isTerminal: boolean | undefined, env = process.env): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR) return env.FORCE_COLOR !== '0';
  return Boolean(isTerminal) && env.TERM !== 'dumb';
}

export function painter(colour: boolean): Paint {
  return (style, text) => (colour && text ? withCodes(codesOf(style), text) : text);
}

/** The light's colour alone, without bold. */
export const tinted = (light: Light, text: string): string => withCodes([COLOURS[light]], text);
