#!/bin/bash
# Ctrl-C costs a job of a batch no more than it would cost the typed command. A second one ends a job that will not go.
. "$(dirname "$0")/../box.sh"
cat >train.py <<'PY'
import sys, time
try: open('ready', 'w'); time.sleep(100)
except KeyboardInterrupt: time.sleep(int(sys.argv[1])); open('checkpoint', 'w')
PY
start() { rm -f ready; echo "- $1" >jobs.yaml; env --default-signal mac-pressure batch jobs.yaml >log 2>&1 & batch=$!; within 20 test -e ready || broken "$(cat log)"; }
gone() { ! alive "$1"; }
start 'nohup sleep 100 & echo $! >nohup; setsid sleep 100 & echo $! >setsid; sleep 100 & echo $! >plain; timeout 100 sleep 100 & echo $! >timed; python3 train.py 4; true'
kill -INT $batch; wait $batch
[ -e checkpoint ] || fault 'the job could not save its work'
for job in nohup setsid; do alive "$(cat $job)" || fault "its child under $job was ended"; done
for job in plain timed; do gone "$(cat $job)" || fault "its $job child was left"; done
echo "trap '' INT; touch ready; sleep 3; touch whole" >critical.sh
start '[bash, critical.sh]'
kill -INT $batch; wait $batch
[ -e whole ] || fault 'a job that ignores Ctrl-C was cut short'
start 'echo $$ >pid; exec python3 train.py 100'
kill -INT $batch; within 10 grep -q 'interrupt again' log; kill -INT $batch
within 15 gone "$(cat pid)" && ok 'saved, spared and ended' || fault 'a second Ctrl-C left the job'
