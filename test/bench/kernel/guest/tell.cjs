const { writeFileSync } = require('node:fs');

/** Through the kernel's log, so that our events and the OOM killer's are on one clock. */
exports.tell = (event, facts) =>
  writeFileSync('/dev/kmsg', `bench ${JSON.stringify({ event, at: Date.now(), ...facts })}\n`);
