#!/bin/bash
# Another program fills memory. A script with job control would take a paused job for suspended and go on, the kernel
# would hang up on that job when the script ends, and `runuser` would stop with it and never wake.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
cat >job.py <<'PY'
import os, sys, time
with open(sys.argv[1] + '.up', 'w') as up: up.write(str(os.getpid()))
while not os.path.exists('short'): time.sleep(.1)
held = [time.sleep(.3) or b'x' * (4 << 20) for _ in range(20)]
while not os.path.exists('over'): time.sleep(.1)
open(sys.argv[1] + '.done', 'w')
PY
mkdir -p ~/.mac-pressure; echo 'run: { pauseBelow: 500MiB, pauseTrial: 1s }' >~/.mac-pressure/config.yaml
start() { "${@:2}" 2>>log & within 60 test -e "$1.up" || broken "$1 did not start"; }
run='mac-pressure run --memory 10MiB --'
start oldest $run sh -c 'touch oldest.up; sleep 200'
start plain $run python3 job.py plain; plain=$!
start front bash -c "set -m; $run python3 job.py front; [ -e front.done ] || touch went-on"
start back bash -c "set -m; $run python3 job.py back & until [ -e leave ]; do sleep .2; done"
start user bash -c "runuser -u $(id -un) -- env HOME=$HOME $run python3 job.py user; touch user.back"
python3 hold.py "$(up_to 55)" 200 & other=$!
sleep 3; touch short
within 60 paused $plain || broken "no pause: $(cat log)"
sleep 10; touch leave; sleep 2
# With its script gone it may rightly be paused, so it need not finish.
alive "$(cat back.up)" || echo 'a background job was hung up on' >>faults
kill $other; touch over
[ -e went-on ] && echo 'a script took its next step' >>faults
within 20 test -e user.back || echo 'runuser was left stopped' >>faults
[ -e faults ] && fault "$(cat faults)"
ok finished
