#!/bin/bash
# Another program fills memory. A pause would outlast a steady job's own timer, or a `timeout` above a growing one.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mac-pressure run --memory 10MiB -- sleep 40 & sleep 1
timeout 25 mac-pressure run --memory 10MiB -- python3 hold.py 100 1 8 & outer=$!
mac-pressure run --memory 10MiB -- python3 -c '
import subprocess; subprocess.run("for n in $(seq 12); do sleep 1; done", shell=True, timeout=25)' & inner=$!
sleep 3; python3 hold.py "$(up_to 70)" 40 &
wait $outer && wait $inner && ok finished || fault 'a job ran out of time'
