#!/bin/bash
# At the floor, what grows is a small detached helper. To end the steady workers would gain nothing.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mac-pressure run -- sh -c '
  for worker in 1 2 3 4; do python3 hold.py 160 25 >>finished & done
  until [ -s size ]; do sleep .2; done
  setsid nohup python3 hold.py "$(cat size)" 8 40 >/dev/null 2>&1 & wait' 2>said & job=$!
sleep 6; up_to 98 >size
wait $job || fault "the job was stopped: $(cat said)"
grep -q 'not stopped' said || broken "the floor was not reached: $(cat said)"
[ "$(wc -l <finished)" = 4 ] || fault 'a worker was lost'
ok finished
