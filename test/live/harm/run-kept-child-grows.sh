#!/bin/bash
# When what passes the line is a kept child, to end the rest of the job would gain nothing.
. "$(dirname "$0")/../box.sh"
mac-pressure run --max-memory 300MiB -- sh -c '
  (until [ -e go ]; do sleep .2; done; python3 hold.py 500 4; touch held) & echo $! >kept
  wait; touch finished' 2>said & job=$!
within 20 test -s kept || broken 'the job did not start'
mac-pressure keep "$(cat kept)" || broken 'not kept'
touch go; wait $job || fault "the job was stopped: $(cat said)"
[ -e held ] && [ -e finished ] || fault 'work was lost'
[ "$(grep -c "not stopped.*PID $(cat kept), kept" said)" = 1 ] || fault "it did not say so once: $(cat said)"
ok 'finished, and told'
