#!/bin/bash
# A younger leak is paused with most of the machine. The older job then needs a little more, and must not pay for it.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
cat >build.py <<'PY'
import os, time
held = [b'x' * (300 << 20)]; open('began', 'w')
while not os.path.exists('go'): time.sleep(.1)
for _ in range(50): held.append(b'x' * (2 << 20)); time.sleep(.1)
PY
mac-pressure run -- python3 build.py 2>said & elder=$!
within 20 test -e began || broken 'the build did not start'
mac-pressure run -- python3 hold.py 3000 1 100 & leak=$!
is_held() { paused $leak || ! alive $leak; }; within 60 is_held || broken 'the leak runs on'
sleep 2; touch go
wait $elder || fault "the older job was stopped: $(cat said)"
wait $leak; ran_out && fault 'memory ran out'
ok 'the leak gave way'
