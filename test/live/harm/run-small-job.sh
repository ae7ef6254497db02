#!/bin/bash
# A small job fits in what another program has left. And a stop spares what the job put under nohup.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
mac-pressure run --max-memory 100MiB -- sh -c 'setsid nohup sleep 60 >/dev/null 2>&1 & echo $! >pid; python3 hold.py 200 9' 2>said
sleep 3; alive "$(cat pid)" && grep -q "PID $(cat pid)" said || fault 'detached work was ended, or not named'
python3 hold.py "$(up_to 96)" 12 & sleep 4
mac-pressure run --memory 32MiB -- sh -c 'sleep 1; python3 hold.py 32 3' && ok finished || fault "stopped for another's load"
