#!/bin/bash
# A trainer under nohup has a tee behind each of its outputs, and a stop must spare both.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
printf 'import sys, time\nfor _ in range(100): print(1, flush=True); print(2, file=sys.stderr); time.sleep(.3)\n' >train.py
cat >job.py <<'PY'
import subprocess as s, time
tees = [s.Popen(['tee', name], stdin=s.PIPE, stdout=s.DEVNULL) for name in ('out', 'errors')]
s.Popen(['nohup', 'python3', 'train.py'], stdout=tees[0].stdin, stderr=tees[1].stdin)
time.sleep(2); exec(open('hold.py').read())
PY
mac-pressure run --max-memory 200MiB -- python3 job.py 300 20 2>said
grep -q 'emergency stop' said || broken "not stopped: $(cat said)"
sleep 4; pgrep -f train.py && ok spared || fault "the trainer died: $(cat said)"
