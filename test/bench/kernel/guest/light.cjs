/** The part of a verdict that the benchmark judges. */
exports.lightOf = ({ light, reasons, culprits: [top] }) => ({
  light,
  alerts: reasons.map(({ alert }) => alert.replace('mac_pressure_', '')),
  action: top?.fix.action,
  pids: top?.processes.map(({ pid }) => pid),
});
