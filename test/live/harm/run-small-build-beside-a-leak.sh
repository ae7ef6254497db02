#!/bin/bash
# A small build's size goes up and down, as it did while there was room. Another program then takes nearly all the rest.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >build.py <<'PY'
import os, time
def swing(): held = b'x' * (28 << 20); time.sleep(2.5)
swing(); open('between', 'w')
while not os.path.exists('full'): time.sleep(.1)
swing()
PY
mac-pressure run --memory 64MiB -- python3 build.py 2>said & job=$!
within 20 test -e between || broken 'the build did not start'; sleep 2
python3 hold.py "$(up_to 96)" 30 200 &
is_full() { [ "$(up_to 96)" -le 0 ]; }
within 40 is_full || broken 'memory did not fill'; sleep 1; touch full
wait $job && ok finished || { ran_out && broken 'memory ran out'; fault "$(cat said)"; }
