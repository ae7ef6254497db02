#!/bin/bash
# The controls: nothing is swept with protect off, under a snooze, when kept, or under nohup.
RAM_MB=2048; . "$(dirname "$0")/../box.sh"
program vitest pytest; monitor
session 'vitest hold.py 400 220 >/dev/null & echo $! >worker; pytest hold.py 20 220 >/dev/null & echo $! >kept
  nohup pytest hold.py 20 220 >job.log 2>&1 & echo $! >detached; mac-pressure keep $(cat kept); sleep 3' >/dev/null
sweeps() { grep -rhs '"type":"swept"' "$HOME/.mac-pressure/history"; }
logged() { sweeps | grep -q "$1"; }
within 100 logged '"isDry":true' || fault 'what would have been done was not logged'
mac-pressure leftovers | grep -q 'no, kept' || fault 'the kept test is not shown as kept'
sleep 5
[ "$(sweeps | wc -l)" = 1 ] || fault 'one group was logged more than once'
alive "$(cat worker)" || fault 'ended with protect off'
mac-pressure snooze leftover_memory >/dev/null; mac-pressure protect on >/dev/null; sleep 6
alive "$(cat worker)" || fault 'ended under a snooze'
mac-pressure snooze leftover_memory --undo >/dev/null
within 30 logged '"text":"Ended' && ! alive "$(cat worker)" || fault 'not swept once the snooze was undone'
alive "$(cat kept)" && alive "$(cat detached)" && ok spared || fault 'wanted work was ended'
