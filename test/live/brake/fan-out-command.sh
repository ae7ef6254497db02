#!/bin/bash
# The command that comes with "reduce the fan-out" works for the agent that is told, and ends the younger half.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program vitest; monitor
session 'for n in 1 2 3 4; do vitest hold.py 200 100 & echo $! >pid$n; sleep .1; done
  until [ -s fix ]; do sleep .2; done; sh fix; echo $? >status; sleep 60' >/dev/null 2>&1 &
# Memory is filled by something of no session, so the workers' own size need not be exact.
all_listed() { [ -s pid4 ] && says "\"pid\":$(cat pid4)," && says '"action":"reduce-fanout"'; }
within 20 test -s pid4 && sleep 5
python3 hold.py "$(up_to 88)" 100 &
within 60 all_listed || broken 'not blamed'
verdict | json 'v.culprits[0].fix.command' >fix.new; mv fix.new fix
within 30 test -s status && [ "$(cat status)" = 0 ] || fault "the command failed: $(cat fix)"
alive "$(cat pid3)" || alive "$(cat pid4)" && fault 'the younger half is still there'
alive "$(cat pid1)" && alive "$(cat pid2)" && ok halved || fault 'the older half was ended'
