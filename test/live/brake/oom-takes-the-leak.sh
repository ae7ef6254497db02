#!/bin/bash
# Without protect, a fast leak in a test is what the kernel kills, though the person's own job is larger.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program vitest render; monitor
render hold.py 520 200 & wanted=$!
has_filled() { [ "$(up_to 50)" -lt 0 ]; }
within 30 has_filled || broken 'the job took no memory'
session 'vitest hold.py 1500 10 80' &
within 70 ran_out || broken 'memory did not run out'
[ "$(head -1 oom)" = vitest ] && alive $wanted && ok 'the test went first' || fault "killed: $(cat oom)"
