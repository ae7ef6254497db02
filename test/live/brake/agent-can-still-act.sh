#!/bin/bash
# Beside a command that stays paused, the agent's hooks and its check run, and tell it so.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program ffmpeg; monitor; mac-pressure protect on
session 'ffmpeg hold.py 3000 10 60 & echo $! >pid
  until [ -e go ]; do sleep .5; done
  for _ in 1 2 3; do hook PostToolUse Bash ls; mac-pressure; done; touch answered; sleep 60' >heard &
within 120 grep -rqs 'has left paused' "$HOME/.mac-pressure" || fault 'it was not left paused'
touch go
within 60 test -e answered || fault 'a hook or the check was paused'
ran_out && fault 'memory ran out'
paused "$(cat pid)" || fault 'the encode did not stay paused'
grep -q 'has left paused' heard && ok told || fault 'the agent was not told'
