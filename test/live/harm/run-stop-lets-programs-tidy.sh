#!/bin/bash
# A program beside or above the step that is stopped puts its settings back, as it would after Ctrl-C or the kernel's kill.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure; echo 'run: {stopBelow: 150MiB}' >~/.mac-pressure/config.yaml
cat >step.py <<'PY'
import os, subprocess, sys, time
try:
    if sys.argv[1] == 'read': sys.stdin.read()
    elif sys.argv[1] == 'sleep': time.sleep(5)
    else: subprocess.run(sys.argv[1:])
    if sys.argv[1] != 'sleep': open('went-on', 'w')
finally: time.sleep(float(os.getenv('SLOW', .3))); open('tidied', 'w')
PY
cat >step.js <<'JS'
process.on('SIGINT', () => process.exit(1)).on('exit', () => require('fs').writeFileSync('tidied', ''));
require('child_process').spawn(process.argv[2], process.argv.slice(3));
JS
stop() { # LINE COMMAND...
  local line=$1; shift; rm -f tidied went-on
  mac-pressure run --max-memory "$line" -- "$@" >said 2>&1 && wrong+=$'\n'"passed: $*"
  grep -q 'emergency stop' said || broken "not stopped: $*"
  within 6 test -e tidied && [ ! -e went-on ] || wrong+=$'\n'"untidy, or went on: $*"
}
leak='python3 hold.py 150 9'
stop 120MiB python3 step.py $leak
stop 120MiB node step.js $leak
stop 120MiB bash -c "trap 'touch tidied; exit 1' INT; $leak; touch went-on"
grep -q 'later steps may not run' said || wrong+=$'\n''nothing was said of the later steps'
SLOW=3 stop 120MiB bash -c "$leak | python3 step.py read"
stop 120MiB python3 -c "import subprocess, time; subprocess.Popen('python3 step.py sleep'.split()); time.sleep(1); held = b'x' * (150 << 20); time.sleep(9)"
stop 120MiB bash -c "set -e; trap 'echo bye' EXIT; $leak | python3 step.py read"
cat >pool.py <<'PY'
import os, signal, time
if os.fork() == 0: signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(4); open('tidied', 'w')
else: time.sleep(1); held = b'x' * (150 << 20); time.sleep(9)
PY
stop 120MiB python3 pool.py
leak='python3 hold.py 600 9 100'
printf 'all: a b\na:\n\t%s\nb:\n\tpython3 step.py sleep\n' "$leak" >Makefile
stop 1GiB make -j2
SLOW=1.5 stop 1GiB mac-pressure run -- bash -c "$leak | python3 step.py read"
stop 1GiB bash -c "python3 step.py sleep | $leak"
tmux new -d 'mac-pressure run -- bash --norc -i'; tmux send "$leak" Enter 'touch prompt' Enter
within 25 test -e prompt || wrong+=$'\n''an interactive shell went with its command'
[ -z "${wrong-}" ] && ok 'failed, and tidy' || fault "$wrong"
