const isLit = ({ light }) => light === 'YELLOW' || light === 'RED';

/** The start of the last unbroken stretch of lights that fit, if it lasts to the end. */
function sinceWhen(lights, fits) {
  return lights[lights.findLastIndex((seen) => !fits(seen)) + 1]?.at;
}

const secondsBetween = (from, to) => (from && to ? Math.round((to - from) / 1000) : undefined);

/** What came of one run. A `light` event is a verdict as the agent saw it, or as a replay gives it. */
export function outcomeOf(events, { fix, blame }) {
  const all = (name) => events.filter(({ event }) => event === name);
  const [[began], [ended], [oom], [fixed]] = ['began', 'ended', 'oom', 'fixed'].map(all);
  const lights = all('light').filter(({ at }) => at < (oom ?? fixed ?? ended).at);
  const guilty = all('started').flatMap(({ program, pid }) => (program === blame ? pid : []));
  const namesGuilty = ({ pids = [] }) => pids.length > 0 && pids.every((pid) => guilty.includes(pid));
  const isRight = (seen) => !!seen && seen.action === fix && namesGuilty(seen);
  return {
    watchedSeconds: secondsBetween(began.at, ended.at),
    oomSeconds: secondsBetween(began.at, oom?.at),
    litLeadSeconds: secondsBetween(sinceWhen(lights, isLit), oom?.at),
    redLeadSeconds: secondsBetween(
      sinceWhen(lights, ({ light }) => light === 'RED'),
      oom?.at,
    ),
    isCulpritRight: isRight(lights.find(isLit)) && isRight(lights.find(({ light }) => light === 'RED')),
    fixSeconds:
      fixed?.code === 0 ? secondsBetween(lights.find(({ light }) => light === 'RED')?.at, fixed.at) : undefined,
    stayedGreen: all('light').every(({ light }) => light === 'GREEN'),
    lastLight: all('light').at(-1).light,
  };
}
