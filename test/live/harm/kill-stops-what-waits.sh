#!/bin/bash
# Nothing that waits for a target may take its end for a result: a `-` recipe, a step that ends well, a loop that polls.
RAM_MB=512; . "$(dirname "$0")/../box.sh"
program fit; touch input; monitor
{ echo 'import signal, sys; signal.signal(15, lambda *_: sys.exit(0))'; cat hold.py; } >saves.py
size=$(($(up_to 91) - 20))
printf 'all:\n\t-fit hold.py %s 100\n\trm input\n' "$size" >Makefile
echo "{ \"scripts\": { \"fit\": \"exec fit saves.py $size 100\", \"postfit\": \"rm input\" } }" >package.json
# kill_fit WHAT [FLAG]: with a flag, --confirmed alone must be refused.
kill_fit() {
  within 20 pgrep -x fit; within 60 says "\"pid\":$(pgrep -x fit)," || broken "no culprit: $(mac-pressure)"
  [ -n "${2-}" ] && mac-pressure --kill "$(pgrep -x fit)" --confirmed && fault "no choice: $1"
  mac-pressure --kill "$(pgrep -x fit)" --confirmed "${@:2}" || fault "refused: $1"
  sleep 2; [ -e input ] || fault "it went on: $1"
}
make & kill_fit make
npm run fit & kill_fit npm --whole-line
tmux new -d 'bash --norc'; sleep 1
tmux send "fit hold.py $size 100 & while kill -0 \$!; do sleep 1; done; rm input" Enter; kill_fit prompt --whole-line
mkfifo pipe; fit hold.py "$size" 100 >pipe & python3 -c 'import os; open("pipe").read(); os.remove("input")' &
kill_fit 'a named pipe' --whole-line
ok kept
