#!/bin/bash
# Unless it would after Ctrl-C too, a stopped script neither goes on nor passes for a success. It tidies up as after Ctrl-C.
RAM_MB=1024; . "$(dirname "$0")/../box.sh"
leak='python3 hold.py 200 9'
stop() { # SHELL TEXT [tidies]
  echo "$2; touch went-on" >job.sh; rm -f tidied went-on
  mac-pressure run --max-memory 100MiB -- "$1" job.sh 2>said && wrong+=$'\n'"passed: $*"
  grep -q 'emergency stop' said || broken "not stopped: $*"
  [ -e went-on ] && wrong+=$'\n'"went on: $*"
  [ -z "${3-}" ] || within 3 test -e tidied || wrong+=$'\n'"no trap: $*"
}
echo "trap 'touch tidied' EXIT; trap 'exit 0' TERM" >lib.sh
for shell in dash bash; do
  stop $shell "trap 'exit 0' TERM; $leak & wait"
  stop $shell "trap 'touch heard' TERM; $leak & wait"
  stop $shell "trap 'touch tidied; exit 1' TERM; $leak" tidies
  stop $shell "set -e; trap 'touch tidied' EXIT INT TERM; $leak" tidies
done
stop bash ". ./lib.sh; $leak & wait" tidies
[ -z "${wrong-}" ] && ok 'failed, and tidy' || fault "$wrong"
