#!/bin/bash
# A kill that is itself ended while the job saves does not let the script's trap run under that save.
# A reader that ignores Ctrl-C gets all that the job has yet to give.
. "$(dirname "$0")/../box.sh"
cat >job.py <<'PY'
import os, signal, sys, time
def save(*_):
    open('heard', 'w'); time.sleep(3); print('last row', flush=True)
    if sys.argv[1:]: os.rename('scratch/state', 'state')
    sys.exit(1)
signal.signal(signal.SIGTERM, save); time.sleep(200)
PY
echo 'import signal, sys; signal.signal(2, signal.SIG_IGN); rows = sys.stdin.read(); open("rows", "w").write(rows)' >import.py
printf '%s\n' 'mkdir scratch; touch scratch/state; trap "rm -r scratch" EXIT' 'python3 job.py moves' 'echo done' >job.sh
monitor
session 'set -m; exec >/dev/null 2>&1 </dev/null; bash job.sh & python3 job.py | python3 import.py & jobs -p %% >piped; sleep 3'
job=$(pgrep -f 'job.py moves')
is_listed() { mac-pressure --kill "$job" "$(cat piped)" --confirmed --whole-line --dry-run >said 2>&1; }
within 60 is_listed || broken "$(cat said)"
mac-pressure --kill "$job" --confirmed --whole-line >said 2>&1 & killer=$!
within 20 test -e heard || broken "$(cat said)"
kill -KILL $killer
within 20 test ! -e scratch || fault 'the script stays paused'
[ -e state ] || fault 'the trap ran before the save'
mac-pressure --kill "$(cat piped)" --confirmed --whole-line >said 2>&1
within 5 grep -qs 'last row' rows && ok saved || fault "the last row was lost: $(cat said)"
