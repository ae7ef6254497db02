#!/bin/bash
# A leftover is a script and its trainer. The script saves the results in a trap, which must wait for the trainer's checkpoint.
. "$(dirname "$0")/../box.sh"
program trainer; monitor
cat >train.py <<'PY'
import signal, sys, time
def save(*_):
    signal.signal(signal.SIGTERM, signal.SIG_DFL); time.sleep(1); open('checkpoint', 'w'); sys.exit(1)
signal.signal(signal.SIGTERM, save); time.sleep(100)
PY
echo "trap 'kill \$(jobs -p); cp checkpoint saved' EXIT; trainer train.py" >job.sh
session 'nohup bash job.sh >log 2>&1 & sleep 12'
is_listed() { mac-pressure leftovers | grep -q 'trainer.* and 1 related'; }; within 40 is_listed || broken 'not listed'
said=$(mac-pressure --kill "$(mac-pressure leftovers --json | json 'v.leftovers[0].id')" --confirmed) || fault "$said"
[ -e saved ] && ! pgrep trainer || fault "the trap did not run: $said"
ok saved
