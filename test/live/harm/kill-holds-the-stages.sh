#!/bin/bash
# The scripts on either side of a job must not act on its closed pipes, and the job can still print as it saves.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program fit; touch input; echo whole >result; monitor
cat - hold.py >saves.py <<'PY'
import signal, sys, time
signal.signal(15, lambda *_: (time.sleep(.3), print('saving', flush=True), open('saved', 'w'), sys.exit(1)))
PY
bash -c 'cat /dev/zero; rm input' | fit saves.py $(($(up_to 89) - 10)) 100 |
  bash -c 'trap "rm -f lock" EXIT TERM; python3 -c "import sys; sys.stdin.read()" >part; mv part result' &
within 20 pgrep -x fit; within 60 says "\"pid\":$(pgrep -x fit)," || broken "no culprit: $(mac-pressure)"
mac-pressure --kill "$(pgrep -x fit)" --confirmed --whole-line || fault refused
sleep 1
[ -e input ] || fault 'the writer went on'
[ -s result ] || fault 'the reader went on'
[ -e saved ] && ok kept || fault 'the job could not save'
