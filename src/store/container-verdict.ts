import { factsOf, stepWithCommand } from '../core/fix.ts';
import type { Culprit, Light, Verdict } from '../core/verdict.ts';

/** A raised alert outranks blindness. */
const BEST_TO_WORST: Light[] = ['GREEN', 'UNKNOWN', 'YELLOW', 'RED'];

export const HOST_CULPRIT_PREFIX = 'host-';

/** The host's PIDs and paths mean nothing in a container, so an agent there can only hold back or tell the person. */
function fromInside({ id, resource, text, fix, freesBytes }: Culprit): Culprit {
  const step = stepWithCommand(fix);
  return {
    id: `${HOST_CULPRIT_PREFIX}${id}`,
    resource,
    text: `On the host: ${text}`,
    fix: factsOf(fix).worksFromContainer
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

function seenFromInside(host: Verdict): Verdict {
  const { fault, silenced: _silenced, notices: _notices, ...rest } = host;
  return {
    ...rest,
    reasons: host.reasons.map((reason) => ({ ...reason, text: `On the host: ${reason.text}` })),
    culprits: host.culprits.map(fromInside),
    blind: host.blind.map((what) => `${what} on the host`),
    fault: fault && { cause: `on the host, ${fault.cause}`, mend: `on the host: ${fault.mend}` },
  };
}

/** The worse of the two lights. `own` is left out when no monitor has ever run in this container. */
export function withHostVerdict(own: Verdict | undefined, hostVerdict: Verdict): Verdict {
  const host = seenFromInside(hostVerdict);
  if (!own) return { ...host, blind: [...host.blind, 'container'] };
  if (host.off) return { ...own, blind: [...own.blind, 'host'] };
  const isHostWorse = BEST_TO_WORST.indexOf(host.light) > BEST_TO_WORST.indexOf(own.light);
  const [worse, other] = isHostWorse ? [host, own] : [own, host];
  return {
    ...own,
    light: worse.light,
    at: worse.at,
    expiresAt: Math.min(own.expiresAt, host.expiresAt),
    reasons: [...worse.reasons, ...other.reasons],
    culprits: [...worse.culprits, ...other.culprits],
    blind: [...own.blind, ...host.blind],
    fault: worse.fault ?? other.fault,
    lastLight: worse.lastLight,
    // Each only ever grows, so the sum moves whenever either does.
    change: (own.change ?? 0) + (host.change ?? 0),
  };
}
