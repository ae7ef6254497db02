#!/bin/bash
# A job past its deadline has time to save. The Ctrl-C that ends a script's next command is not for its background batch.
# A closed terminal does not end a job under nohup.
. "$(dirname "$0")/../box.sh"
cat >slow.py <<'PY'
import signal, sys, time
def save(*_): time.sleep(3); open('saved', 'w'); sys.exit()
signal.signal(signal.SIGTERM, save); time.sleep(30)
PY
echo '- {command: python3 slow.py, deadline: 1s}' >late.yaml
mac-pressure batch late.yaml >log 2>&1 && fault 'a late job passed for a success'
[ -e saved ] || fault "the save was cut: $(cat log)"
echo "trap 'sleep 30 & echo \$! >server' EXIT; touch stopped; sleep 30" >swap.sh; echo '- [bash, swap.sh]' >swap.yaml
mac-pressure batch swap.yaml >log 2>&1 & batch=$!
within 20 test -e stopped || broken "$(cat log)"
kill -TERM $batch; wait $batch; alive "$(cat server)" || fault 'the server that a trap put back was ended'
echo '- touch began; sleep 3; touch finished' >jobs.yaml
echo 'mac-pressure batch jobs.yaml >log 2>&1 & sleep 30' >script.sh
tmux new -d bash; tmux send 'bash script.sh' Enter
within 20 test -e began || broken "$(cat log)"
tmux send C-c
within 10 test -e finished || fault "it was interrupted: $(cat log)"
rm began finished; echo "- nohup sh -c 'touch began; sleep 3; touch finished'
- nohup sleep 9 & touch second; sleep 5; touch deployed" >jobs.yaml
mkdir -p ~/.mac-pressure; echo 'batch: {rampEvery: 100ms}
run: {watchEvery: 200ms}' >~/.mac-pressure/config.yaml
within 10 sh -c '! pgrep -f "[b]atch jobs.yaml" >/dev/null'; tmux send 'mac-pressure batch jobs.yaml' Enter
within 20 test -e second || broken 'no job under nohup'
tmux kill-server
within 10 test -e finished || fault 'a job under nohup went with the terminal'
sleep 4; [ -e deployed ] && fault 'a job ran on for its helper under nohup'
ok 'saved, and finished'
