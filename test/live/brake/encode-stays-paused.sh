#!/bin/bash
# An encode is paused and never ended, and the person is called. Whoever then sends it TERM does not wait for ever.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program ffmpeg; printf '#!/bin/sh\necho "$@" >>%s/notified\n' "$T" >bin/notify-send; chmod +x bin/notify-send
mkdir -p "$HOME/.mac-pressure"; echo 'protect: { endAfter: 0 }' >"$HOME/.mac-pressure/config.yaml"
monitor; mac-pressure protect on
session 'ffmpeg hold.py 3000 10 40 & echo $! >pid; wait; sleep 60' &
within 150 grep -qs 'stays paused' notified || fault 'the person was not called'
sleep 4; paused "$(cat pid)" || fault 'it did not stay paused'
ran_out && fault 'memory ran out'
kill "$(cat pid)"; gone() { ! alive "$(cat pid)"; }
within 20 gone && ok 'paused until TERM' || fault 'TERM did not end it'
