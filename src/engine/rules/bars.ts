import { type Expression, partsOf } from './expression.ts';
import type { Rule } from './rule.ts';

/** A constant that a rule compares its value with. */
export interface Bar {
  light: 'YELLOW' | 'RED';
  /** The side on which the alert is raised. */
  side: 'above' | 'below';
  value: number;
}

const isThis = (part: Expression): boolean => part.type === 'variable' && part.name === 'this';

/** Both branches of a choice count, as in `$this > (($status >= $WARNING) ? (75) : (85))`. */
function constantsOf(part: Expression): number[] {
  if (part.type === 'choice') return part.operands.slice(1).flatMap(constantsOf);
  if (part.type === 'unary' && part.operator === '-') return constantsOf(part.operands[0]).map((value) => -value);
  return part.type === 'number' && Number.isFinite(part.value) ? [part.value] : [];
}

function barsIn(condition: Expression | undefined, light: Bar['light']): Bar[] {
  return (condition ? partsOf(condition) : []).flatMap((part) => {
    if (part.type !== 'binary' || !/^[<>]/.test(part.operator)) return [];
    const [left, right] = part.operands;
    if (!isThis(left) && !isThis(right)) return [];
    const side = part.operator.startsWith('>') === isThis(left) ? 'above' : 'below';
    return constantsOf(isThis(left) ? right : left).map((value): Bar => ({ light, side, value }));
  });
}

/** Those of `warn`, then those of `crit`, each in the order written. */
export function barsOf(rule: Rule): Bar[] {
  return [...barsIn(rule.warn, 'YELLOW'), ...barsIn(rule.crit, 'RED')];
}
