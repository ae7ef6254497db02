#!/bin/bash
# Two jobs fit one after the other. The younger would run memory out, and is paused in place of a stop.
# The older one's memory comes back a moment after its end.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mac-pressure run --memory 10MiB -- python3 -c '
import os, time
held = b"x" * (1000 << 20); open("full", "w")
while not os.path.exists("leave"): time.sleep(.1)
if os.fork() == 0: time.sleep(1)' &
within 30 test -e full || broken 'the older job did not start'
mac-pressure run --memory 10MiB -- python3 hold.py 1200 1 60 2>said & young=$!
within 60 grep -qsE 'paused|emergency' said || broken 'memory never ran short'
sleep 3; touch leave
wait $young && ! ran_out && ok finished || fault "$(cat said)"
