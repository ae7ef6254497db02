import { type Bar, barsOf } from '../../engine/rules/bars.ts';
import { type Expression, partsOf } from '../../engine/rules/expression.ts';
import type { Rule } from '../../engine/rules/rule.ts';
import { groupBy, largest } from '../../model/lists.ts';

function operandsOf(part: Expression | undefined, operator: string): Expression[] {
  return part?.type === 'binary' && part.operator === operator ? part.operands : [];
}

const nameOf = (part: Expression | undefined): string | undefined =>
  part?.type === 'variable' ? part.name : undefined;

/** A forecast is `$room / rate`, tested as `(rate * seconds) > $room`. Its bar is the longest such time. */
function forecastBar(rule: Rule, condition: Expression | undefined, light: Bar['light']): Bar[] {
  const room = nameOf(operandsOf(rule.calc, '/')[0]);
  const times = (condition && room ? partsOf(condition) : []).flatMap((part) => {
    const [need, have] = operandsOf(part, '>');
    const [, seconds] = nameOf(have) === room ? operandsOf(need, '*') : [];
    const numbers = seconds ? partsOf(seconds).flatMap((inner) => (inner.type === 'number' ? inner.value : [])) : [];
    return numbers.length > 0 ? Math.min(...numbers) : [];
  });
  return times.length > 0 ? [{ light, side: 'below', value: Math.max(...times) }] : [];
}

/** One bar per colour, YELLOW's first. The one that raises the alert lies furthest out: the others only hold it. */
export function raisingBars(rule: Rule): Bar[] {
  const plain = barsOf(rule);
  const bars =
    plain.length > 0 ? plain : [...forecastBar(rule, rule.warn, 'YELLOW'), ...forecastBar(rule, rule.crit, 'RED')];
  return [...groupBy(bars, ({ light }) => light).values()].flatMap((like) => {
    const sameSide = like.filter(({ side }) => side === like[0]?.side);
    return largest(sameSide, ({ side, value }) => (side === 'above' ? value : -value)) ?? [];
  });
}
