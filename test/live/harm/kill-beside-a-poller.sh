#!/bin/bash
# A kill names a poller that is no shell, and never closes the terminal of a kept process.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program fit train; mkdir project; touch project/input; monitor
cat >next.py <<'PY'
import os, time
try:
    while True: os.kill(int(open('pid').read()), 0); time.sleep(.2)
except OSError: os.remove('input')
PY
tmux new -d "train hold.py 1 100 & fit hold.py $(($(up_to 89) - 10)) 100; echo done"
within 10 pgrep -x fit >project/pid; fit=$(cat project/pid); train=$(pgrep -x train)
(cd project && exec python3 ../next.py) & poller=$!
within 60 says "\"pid\":$fit," || broken "no culprit: $(mac-pressure)"
mac-pressure --kill "$fit" --confirmed 2>&1 | grep "python3 $poller may go on" || fault 'the poller was not named'
mac-pressure keep "$train"; mac-pressure --kill "$fit" --confirmed --only; sleep 1
alive "$train" && [ -e project/input ] && ok spared || fault 'a kept process was hung up'
