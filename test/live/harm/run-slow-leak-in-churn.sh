#!/bin/bash
# A slow leak is stopped although the latest fall in memory is always a neighbour's, whose processes come and go.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >leak.py <<'PY'
import sys, time
held = [b'x' * (int(sys.argv[1]) << 20)]
for _ in range(400): held.append(b'x' * (1 << 18)); time.sleep(.125)
PY
mac-pressure run -- sh -c 'until [ -s size ]; do sleep .2; done; python3 leak.py $(cat size); exit $?' 2>said & job=$!
sleep 2; echo $(($(up_to 93) - 10)) >size
while :; do python3 hold.py 4 .3 >/dev/null; sleep .3; done &
wait $job; ran_out && fault 'memory ran out'
grep -q 'emergency stop' said || broken "it ended by itself: $(cat said)"
ok stopped
