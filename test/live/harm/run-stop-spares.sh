#!/bin/bash
# A stop spares and names a large kept child, a large detached one and an editor. It ends a plain one, and a detached leak.
. "$(dirname "$0")/../box.sh"
program vim
mac-pressure run --max-memory 1000MiB -- sh -c '
  setsid python3 hold.py 300 100 & echo $! >detached
  python3 hold.py 200 100 & echo $! >kept
  python3 hold.py 4 100 & echo $! >plain
  timeout 100 sleep 100 & echo $! >timed
  vim hold.py 4 100 & echo $! >editor
  until [ -e go ]; do sleep .2; done
  setsid python3 hold.py 1000 30 & echo $! >leak; wait' 2>said & job=$!
within 20 test -s editor || broken 'the job did not start'
sleep 3; mac-pressure keep "$(cat kept)" || broken 'not kept'
touch go; wait $job; sleep 4
for why in detached kept editor; do
  alive "$(cat $why)" && grep -q "(PID $(cat $why), $why)" said || fault "$why was ended, or not named: $(cat said)"
done
for name in plain timed leak; do alive "$(cat $name)" && fault "$name was left running"; done
ok 'spared and named'
