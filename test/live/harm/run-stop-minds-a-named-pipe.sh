#!/bin/bash
# A reader behind a named pipe must not take a stopped writer's output for the whole.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
mkfifo pipe; echo whole >result
cat >job.sh <<'SH'
trap 'sleep 2; exit 1' TERM
python3 -c "import sys; text = sys.stdin.read(); open('result', 'w').write(text)" <pipe &
python3 hold.py 200 20 >pipe
SH
mac-pressure run --max-memory 100MiB -- bash job.sh 2>said
grep -q 'emergency stop' said || broken "not stopped: $(cat said)"
[ "$(cat result)" = whole ] && ok kept || fault 'the reader wrote a part over the whole'
