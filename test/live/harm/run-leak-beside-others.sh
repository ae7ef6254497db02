#!/bin/bash
# A leak begins when another program has left little. The kernel would end that program, as the larger.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mac-pressure run -- sh -c 'touch began; until [ -e go ]; do sleep .2; done; python3 hold.py 900 1 10' & job=$!
within 20 test -e began || broken 'the job did not start'; sleep 2
python3 hold.py "$(up_to 97)" 60 &
is_full() { [ "$(up_to 97)" -le 0 ]; }
within 40 is_full || broken 'memory did not fill'
touch go; wait $job
ran_out && fault 'memory ran out' || ok stopped
