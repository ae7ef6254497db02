#!/bin/bash
# The shell of a paused command is killed, as by a client's time-out. The rest is not let go to take the last memory.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor; mac-pressure protect on
session 'bash -c "ffmpeg hold.py 3000 10 100 & echo \$! >pid; wait" & echo $! >shell; sleep 200' &
within 120 grep -rqs 'has left paused' "$HOME/.mac-pressure" || fault 'it was not left paused'
listed() { says '"paused":\["ffmpeg'; }
pauses() { grep -rh '"type":"paused"' "$HOME/.mac-pressure" | wc -l; }
before=$(pauses); kill -9 "$(cat shell)"; sleep 6
ran_out && fault 'memory ran out'
[ "$(pauses)" = "$before" ] || fault 'it ran on until it was caught anew'
within 10 paused "$(cat pid)" && within 10 listed || fault 'it did not stay paused'
mac-pressure protect off; going() { ! paused "$(cat pid)"; }
within 20 going && ok 'paused until protect was switched off' || fault 'still paused'
