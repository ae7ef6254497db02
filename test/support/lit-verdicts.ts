export const SESSION_PID = 4100;

export const reasonWith = (fields = {}) => ({
  alert: 'mac_pressure_ram',
  resource: 'memory',
  light: 'YELLOW',
  text: 'RAM is 91% used',
  ...fields,
});

export const culpritWith = (fields = {}) => ({
  id: 'c7f3a91',
  resource: 'memory',
  text: '14 vitest workers: 9.8 GiB',
  fix: { action: 'kill', text: 'Kill them', command: `mac-pressure --kill ${fields.id ?? 'c7f3a91'}` },
  processes: [{ pid: 4242, startedAt: 1, name: 'node' }],
  owner: { pid: 4000, ended: true },
  ...fields,
});

/**
 * The fields of a verdict with one reason and one culprit, which an ended session left behind. `reason` and `culprit`
 * change fields of those two, and `action` is that of the culprit's fix.
 */
export const lit = (light, { action = 'kill', culprit = {}, reason = {}, ...fields } = {}) => ({
  light,
  reasons: [reasonWith({ light, ...reason })],
  culprits: [culpritWith({ fix: { ...culpritWith().fix, action }, ...culprit })],
  ...fields,
});
