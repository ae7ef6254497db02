#!/bin/bash
# A runner ignores TERM and replaces the workers that die of it. None of the new ones outlives its end.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
program pytest; mkdir -p "$HOME/.mac-pressure"; echo 'protect: { endAfter: 1s }' >"$HOME/.mac-pressure/config.yaml"
monitor; mac-pressure protect on
cat >runner.py <<'PY'
import os, signal, subprocess
signal.signal(signal.SIGTERM, lambda *_: None)
workers = [subprocess.Popen(['pytest', 'hold.py', '3000', '10', '12']) for _ in range(2)]
while True:
    os.wait(); workers.append(subprocess.Popen(['pytest', 'hold.py', '4', '200']))
PY
session 'pytest runner.py; touch over; sleep 100' &
within 150 test -e over || fault 'the runner was not ended'
ran_out && fault 'memory ran out'
none_left() { ! pgrep -x -r R,S,D,T pytest >/dev/null; }
within 20 none_left && ok ended || fault 'a new worker lives on'
