#!/bin/bash
# A test is paused beside the person's app, and finishes once that app has gone.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program vitest slack; mkdir -p "$HOME/.mac-pressure"; echo 'protect: { endAfter: 3m }' >"$HOME/.mac-pressure/config.yaml"
monitor; mac-pressure protect on
slack hold.py 500 200 >/dev/null & app=$!
session 'vitest hold.py 600 1 30 >out & echo $! >pid; wait; hook PostToolUse Bash "npx vitest"' >heard & agent=$!
within 10 test -s pid && within 90 paused "$(cat pid)" || fault 'not paused'
listed() { mac-pressure protect | grep -q 'Paused: vitest'; }
within 20 listed || fault 'the person is not shown the pause'
kill $app; wait $agent
grep -q finished out || fault 'the test was lost'
ran_out && fault 'memory ran out'
grep -q 'Protect paused' heard && ok finished || fault 'the agent was not told'
