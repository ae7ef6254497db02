#!/bin/bash
# A stop ends no nohup job through its pipe or terminal, needs the person's word, and forgets neither a spared job nor a later success.
# A unit gets the variables of the supervisor that starts it.
. "$(dirname "$0")/../box.sh"
mkdir -p ~/.mac-pressure
echo 'import time
for row in range(200): print(row, flush=True); time.sleep(.5)' >export.py
echo 'import os, signal, time
signal.signal(signal.SIGTERM, lambda *_: open("asked", "w")); open("sent", "a").write("once\n")
while not os.path.exists("finish"): time.sleep(.1)' >send.py
echo 'nohup python3 export.py | gzip >rows.gz & exec sleep 200' >pipe.sh
echo 'env -i setsid python3 hold.py 0 200 &>/dev/null & echo once >>jobs; exec sleep 200' >bare.sh
echo 'setsid python3 export.py >rows & touch printing; exec sleep 200' >print.sh
echo 'setsid -f python3 export.py; touch forked; exec sleep 200' >fork.sh
echo 'mkfifo in; cat <>in >copy & sleep 1; exit 1' >copy.sh
printf '#!/bin/sh\necho "$*" >>%s/arguments; exec %s "$@"\n' "$T" "$(command -v tmux)" >bin/tmux; chmod +x bin/tmux
configure() { echo "run: { agentSettle: 200ms, minAvailable: 0 }
supervise: { checkEvery: 300ms, startGap: 0, backoff: 200ms, agents: { $1 } }" >~/.mac-pressure/config.yaml; }
unit() { echo "$1: { command: [$2], cwd: $T },"; }
configure "$(unit pipe 'bash, pipe.sh') $(unit mail 'python3, send.py') $(unit bare 'bash, bare.sh') $(unit print 'bash, print.sh')
  $(unit fork 'bash, fork.sh') $(unit copy 'bash, copy.sh')"
DB=prod TOKEN=$'begin\nsecret==\nend' mac-pressure supervise >log 2>&1 & supervisor=$!
is_up() { [ -e sent ] && [ -e rows.gz ] && [ -e jobs ] && [ -e printing ] && [ -e forked ]; }
within 40 is_up || broken "$(cat log)"; sleep 1

mac-pressure supervise stop pipe && fault 'a nohup job lost its gzip'
mac-pressure supervise stop print && fault 'a detached job lost the terminal that it prints on'
mac-pressure supervise stop fork && fault 'so did one that has left the tree'
within 15 grep -q 'copy: down, but not restarted' log || fault "a crash ended a copy: $(cat log)"
session 'mac-pressure supervise stop mail' >said & within 15 test -s said && grep -q -e --confirmed said || fault "an agent needed no consent"

mac-pressure supervise stop bare || broken "$(cat log)"; mac-pressure supervise resume bare
within 15 grep -q 'bare: down, but not restarted' log && [ "$(wc -l <jobs)" = 1 ] || fault "a spared job was started twice: $(cat log)"

mac-pressure supervise stop mail & stop=$!
within 15 test -e asked || broken 'no TERM'; kill $stop; sleep 1; mac-pressure supervise resume mail; touch finish
within 15 grep -q 'mail: it exited' log; sleep 2; [ "$(wc -l <sent)" = 1 ] || fault "a finished task was done again: $(cat log)"

kill $supervisor; wait $supervisor
echo 'echo $DB ${TOKEN-none} >seen' >show.sh
configure "mail: { command: [sh, show.sh], cwd: $T, repeatable: true }"
DB=scratch mac-pressure supervise >log 2>&1 &
within 20 test -s seen || broken "$(cat log)"; [ "$(cat seen)" = 'scratch none' ] || fault "an earlier supervisor's variables: $(cat seen)"
grep -q secret arguments && fault "a value was among tmux's arguments"
ok tracked
