#!/bin/bash
# A stop spares a trainer under nohup, and so must spare the tee that it writes to.
. "$(dirname "$0")/../box.sh"
printf 'import time\nfor _ in range(100): print(1, flush=True); time.sleep(.3)\n' >train.py
mac-pressure run --max-memory 300MiB -- sh -c 'nohup python3 train.py 2>&1 | tee log >/dev/null & sleep 2; python3 hold.py 600 20; exit $?' 2>said
grep -q 'emergency stop' said || broken "not stopped: $(cat said)"
sleep 4; pgrep -f train.py || fault "the trainer died: $(cat said)"
ok spared
