// In a container, the verdict of the machine outside it counts too. Printed text calls that machine "the host".
import { stepWithCommand, traitsOf } from '../../core/fix.ts';
import { type Culprit, LIGHT_SEVERITY, type Verdict } from '../../core/verdict.ts';

/** In `blind`: the machine outside cannot be seen. */
export const OUTER_MACHINE = 'host';

export const OUTER_CULPRIT_PREFIX = 'host-';

/**
 * The outer machine's PIDs and paths mean nothing in a container, so an agent there can only hold back
 * or tell the person.
 */
function fromInside({ id, resource, text, fix, freesBytes }: Culprit): Culprit {
  const step = stepWithCommand(fix);
  return {
    id: `${OUTER_CULPRIT_PREFIX}${id}`,
    resource,
    text: `On the host: ${text}`,
    fix: traitsOf(fix).worksFromContainer
      ? { action: fix.action, text: fix.text }
      : {
          action: 'ask-person',
          text: `Ask the person to do this on the host: ${step}`,
          personText: `On the host: ${step}`,
        },
    processes: [],
    freesBytes,
  };
}

function seenFromInside(outer: Verdict): Verdict {
  const {
    fault,
    silenced: _silenced,
    notices: _notices,

    leftoverCount: _leftoverCount,
    ...rest
  } = outer;
  return {
    ...rest,
    reasons: outer.reasons.map((reason) => ({ ...reason, text: `On the host: ${reason.text}` })),
    culprits: outer.culprits.map(fromInside),
    blind: outer.blind.map((what) => `${what} on the host`),
    fault: fault && { cause: `on the host, ${fault.cause}`, mend: `on the host: ${fault.mend}` },
  };
}

/** The worse of the two lights. `own` is left out when no monitor has ever run in this container. */
export function withOuterVerdict(own: Verdict | undefined, outerVerdict: Verdict): Verdict {
  const outer = seenFromInside(outerVerdict);
  if (!own) return { ...outer, blind: [...outer.blind, 'container'] };
  if (outer.off) return { ...own, blind: [...own.blind, OUTER_MACHINE] };
  const isOuterWorse = LIGHT_SEVERITY[outer.light] > LIGHT_SEVERITY[own.light];
  const [worse, other] = isOuterWorse ? [outer, own] : [own, outer];
  return {
    ...own,
    light: worse.light,
    at: worse.at,
    expiresAt: Math.min(own.expiresAt, outer.expiresAt),
    reasons: [...worse.reasons, ...other.reasons],
    culprits: [...worse.culprits, ...other.culprits],
    blind: [...own.blind, ...outer.blind],
    fault: worse.fault ?? other.fault,
    lastLight: worse.lastLight,
    // Each only ever grows, so the sum moves whenever either does.
    change: (own.change ?? 0) + (outer.change ?? 0),
  };
}
