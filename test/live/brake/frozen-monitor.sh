#!/bin/bash
# A pause lasts as long as the monitor works, and ends once that is frozen.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor; mac-pressure protect on
session 'ffmpeg hold.py 3000 10 60 & echo $! >pid; sleep 230' &
within 100 grep -rqs 'has left paused' "$HOME/.mac-pressure" || fault 'it was not left paused'
going() { ! paused "$(cat pid)"; }
within 35 going && fault 'it was resumed under a working monitor'
kill -STOP $MONITOR
within 60 going && ok resumed || fault 'still paused'
